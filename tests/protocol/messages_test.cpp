#include "protocol/exchange.hpp"
#include "protocol/samples.hpp"
#include "support/common.hpp"
#include "value/envelope.hpp"

namespace steplog::test {
namespace {

Buffer golden(std::string_view name) {
  return read_file(source_path(cat("recordings/protocol/v1/", name, ".bin")), mebibyte);
}

Tree contents_of(ByteSpan message) {
  return Tree(open_envelope(message, sizeof protocol_version).value().value);
}

// A later release may add members, but must keep the name, the type and the value of each released one.
void check_keeps(const Field& released, const Field& now) {
  REQUIRE(now.tag() == released.tag());
  if (released.tag() == Tag::structure) {
    for (const Field& member : released.children()) {
      INFO("in " << member.node().name);
      const std::optional<Field> kept = now.member(member.node().name);
      REQUIRE(kept.has_value());
      check_keeps(member, *kept);
    }
  } else if (released.tag() == Tag::list) {
    REQUIRE(now.size() == released.size());
    Children element = now.children();
    for (const Field& expected : released.children()) {
      check_keeps(expected, *element);
      ++element;
    }
  } else {
    CHECK(identical(released, now));
  }
}

template <class Message>
void check_against_golden(std::string_view name, const Message& sample) {
  INFO(name);
  const Buffer released = golden(name);
  const Buffer written = encode_message(sample);
  CHECK(load_bytes<std::uint32_t>(written.data()) == 1);
  check_keeps(contents_of(released).root(), contents_of(written).root());
  CHECK(same_bytes(encode_message(decode_message<Message>(released)), written));
}

template <class Enum>
bool count_from_zero(std::initializer_list<Enum> values) {
  std::uint64_t number = 0;
  return std::all_of(values.begin(), values.end(),
                     [&number](Enum value) { return static_cast<std::uint64_t>(value) == number++; });
}

}  // namespace

TEST_CASE("each kind of message is written and read as release 1 did") {
  check_against_golden("request", sample_request());
  check_against_golden("reply", sample_reply());
  check_against_golden("drive-command", sample_drive_command());
  check_against_golden("drive-response", sample_drive_response());

  const std::vector<Warning> warnings = decode_message<Reply>(golden("reply")).finding.warnings;
  CHECK(warnings.at(0).kind == Warning::Kind::skipped_steps);
  CHECK(warnings.at(1).kind == Warning::Kind::other);
}

TEST_CASE("the numbers and names that released games rely on stay as they are") {
  CHECK(count_from_zero({Source::game, Source::log, Source::script, Source::defaults, Source::random}));
  CHECK(count_from_zero({Detail::hash, Detail::fields, Detail::full}));
  CHECK(count_from_zero({DriveCommand::Kind::look, DriveCommand::Kind::step, DriveCommand::Kind::state,
                         DriveCommand::Kind::frame}));
  CHECK(count_from_zero({Change::value, Change::fingerprint, Change::size, Change::inserted, Change::removed,
                         Change::capture, Change::type, Change::field_added, Change::field_removed}));
  CHECK(count_from_zero({Verdict::match, Verdict::diverged, Verdict::start_differs, Verdict::inputs_differ,
                         Verdict::length_differs, Verdict::crashed, Verdict::timed_out, Verdict::exited_early,
                         Verdict::nondeterministic, Verdict::damaged, Verdict::wrong_game, Verdict::error,
                         Verdict::incomplete}));
  using Layout = LayoutChange::Kind;
  CHECK(count_from_zero(
      {Layout::added, Layout::removed, Layout::type, Layout::renamed, Layout::reordered, Layout::hashing}));
  using Phase = Progress::Phase;
  CHECK(count_from_zero(
      {Phase::unclaimed, Phase::claimed, Phase::between_steps, Phase::in_step, Phase::finished}));

  const Exchange exchange{"run"};
  CHECK(exchange.request_path() == "run/request");
  CHECK(exchange.reply_path() == "run/result");
  CHECK(exchange.progress_path() == "run/progress");
  CHECK(exchange.debugger_script_path() == "run/stop.gdb");
  CHECK(std::string(request_variable) == "STEPLOG_REQUEST");
  CHECK(Channel::inherited == 199);
}

TEST_CASE("a message with any byte changed, or of a later version, is refused") {
  const Buffer request = golden("request");
  for (std::size_t at = 0; at < request.size(); ++at) {
    Buffer changed = request;
    changed.data()[at] ^= 1U;
    CHECK(error_of([&] { decode_message<Request>(changed); }).code() == Errc::damaged);
  }
  Buffer later(request.span().first(request.size() - sizeof(std::uint64_t)));
  store_bytes(later.data(), protocol_version + 1);
  later.put(xxh3(later.data(), later.size()));
  CHECK(error_of([&] { decode_message<Request>(later); }).code() == Errc::unsupported_format);
}

}  // namespace steplog::test
