#include "fuzz/targets.hpp"

#include <nlohmann/json.hpp>

#include "archive/zoo.hpp"
#include "cli/files/temp_folder.hpp"
#include "cli/frames/manifest.hpp"
#include "cli/logs/script.hpp"
#include "cli/report/markup.hpp"
#include "cli/report/result_json.hpp"
#include "cli/report/text.hpp"
#include "compare/values.hpp"
#include "layout/state_comparer.hpp"
#include "protocol/messages.hpp"
#include "session/replay/first_state.hpp"
#include "session/restore_state.hpp"
#include "session/session_impl.hpp"
#include "value/envelope.hpp"

namespace steplog::test {
namespace {

using namespace detail;
using namespace cli;

Value some_zoo(std::uint64_t seed) {
  Random random(seed);
  return encode(Zoo::make(random, 2));
}

bool run_snapshot(ByteSpan bytes) {
  static const Tree usual(some_zoo(1));
  const Value value = split_value(bytes);
  const Tree tree(value);
  to_json(tree.root());
  compare(usual.root(), tree.root());
  Fingerprinter(32).take(value);
  Random random(1);
  Zoo other = Zoo::make(random, 2);
  try_as_other_layout(value, StateRef::loadable(other), {});
  Zoo zoo;
  restore_state(value, StateRef::loadable(zoo), default_max_snapshot_bytes);
  // What was loaded is a state like any other.
  Zoo again;
  decode(encode(zoo), again);
  if (hash_state(again) != hash_state(zoo)) std::abort();
  return true;
}

std::vector<Buffer> snapshot_seeds() {
  return {joined(some_zoo(1)), joined(some_zoo(2)), joined(some_zoo(3)), joined(some_zoo(4))};
}

bool run_script(ByteSpan bytes) {
  static const TempFolder folder;
  FileSystem::real().create(folder / "script", Existing::replace)->write(0, bytes);
  compile_script(folder / "script", folder / "log");
  LogReader log(folder / "log");
  InputLoader loader;
  for (Entry entry; log.next(entry);) {
    Zoo zoo;
    Input input;
    loader.load(entry.input, log.position() % 2 == 0 ? InputRef::to(zoo) : InputRef::to(input), true);
  }
  return true;
}

std::vector<Buffer> script_seeds() {
  std::string script =
      R"({"input": {"keys": {"down": ["a"]}, "gamepads": [{"left_x": "-inf"}], "events": [{"type": "text"}]}, "repeat": 3})";
  script += "\r\n{\"captures\": [{\"name\": \"now\", \"value\": 1}], \"input\": ";
  script += json_text(to_json(Tree(some_zoo(2)).root()));
  using namespace std::string_view_literals;
  return {Buffer(bytes_of(script + "}\n")), Buffer(bytes_of("\xff\xfe{\0}\0\n\0"sv))};
}

bool run_manifest(ByteSpan bytes) { return !parse_manifest(text_of(bytes), "frames").empty(); }

std::vector<Buffer> manifest_seeds() {
  return {read_file(Path(STEPLOG_SOURCE_DIR) / "recordings/frames/manifest.json", mebibyte)};
}

bool run_result(ByteSpan bytes) {
  const Buffer message =
      seal_envelope(bytes_at(&protocol_version, sizeof protocol_version), split_value(bytes));
  const auto reply = decode_message<Reply>(message);
  Outcome outcome;
  outcome.finding = reply.finding;
  outcome.log.emplace();
  outcome.actual = reply.header;
  const Json report = report_json(Json::array({result_json(outcome)}));
  result_text(report.at("results")[0], {});
  json_document(report);
  html_report(report);
  junit_report(report, false);
  github_annotations(report, false);
  return true;
}

std::vector<Buffer> result_seeds() {
  Reply reply;
  reply.finding.verdict = Verdict::diverged;
  reply.finding.step = 4;
  reply.finding.fields = {{Change::value, FieldPath("a[1].b"), encode(1.5F), encode(2.5F)},
                          {Change::inserted, FieldPath("c"), {}, some_zoo(1)}};
  reply.finding.layout = {{Change::type, FieldPath("d"), encode(1), encode(1.0)}};
  reply.finding.unhashed = {{2, reply.finding.fields[0]}};
  reply.finding.layout_changes = {{LayoutChange::Kind::renamed, FieldPath("e"), "", "f"}};
  reply.finding.coverage = {{FieldPath("a[].b")}, {{"g", "it is gone"}}, 3};
  reply.header.build = {{"compiler", "gcc"}};
  return {joined(open_envelope(encode_message(reply), sizeof protocol_version)->value)};
}

}  // namespace

void try_as_other_layout(const Value& saved, const StateRef& game, const Declarations& declared) {
  Encoder encoder;
  encoder.note_framing(true);
  Value framed;
  game.functions->encode(game.object, encoder, framed, Encoder::Fields::hashed);
  try {
    StateComparer(declared).compare({.hash = 0, .state = &saved}, {0, &framed, true}, 0);
    StateComparer(declared).compare({.hash = 0, .state = &framed}, {0, &saved, false}, 0);
    CurrentState state;
    state.reset(game);
    load_first_state(saved, state, declared, default_max_snapshot_bytes);
  } catch (const Error&) {  // The caller has more to try.
  }
}

Value split_value(ByteSpan bytes) {
  ByteReader in(bytes);
  const ByteSpan shape = in.take(in.get<std::uint16_t>());
  return {Buffer(shape), Buffer(in.rest())};
}

Buffer joined(const Value& value) {
  Buffer bytes;
  bytes.put(static_cast<std::uint16_t>(value.shape.size()));
  bytes.append(value.shape);
  bytes.append(value.data);
  return bytes;
}

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr std::array<FuzzTarget, 7> all{{{"log", run_log, log_seeds},
                                                  {"snapshot", run_snapshot, snapshot_seeds},
                                                  {"entities", run_entities, entities_seeds},
                                                  {"packet", run_packet, packet_seeds},
                                                  {"script", run_script, script_seeds},
                                                  {"manifest", run_manifest, manifest_seeds},
                                                  {"result", run_result, result_seeds}}};
  return all;
}

}  // namespace steplog::test
