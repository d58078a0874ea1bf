// A fuzzer cannot guess a checksum or a zstd frame, so its input is a log that lacks them: the first byte
// says whether blocks are still to be packed and what is done with the log, and each record is a kind, a
// 16-bit length and a payload.

#include "cli/diff/drifts.hpp"
#include "cli/diff/log_diff.hpp"
#include "cli/diff/slips.hpp"
#include "cli/files/temp_folder.hpp"
#include "cli/logs/script.hpp"
#include "cli/report/difference_json.hpp"
#include "cli/report/evidence.hpp"
#include "fuzz/targets.hpp"
#include "games/toy_world.hpp"
#include "recover/recover.hpp"
#include "session/session_impl.hpp"

#include <nlohmann/json.hpp>

namespace steplog::test {
namespace {

using namespace detail;
using namespace cli;

constexpr unsigned log_jobs = 8;

// The file "fuzzed" has the given bytes, and any other is real.
struct OneFile final : FileSystem {
  struct Opened final : File {
    explicit Opened(ByteSpan all) : bytes(all) {}
    std::uint64_t size() override { return bytes.size(); }
    std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) override {
      const ByteSpan rest = bytes.subspan(std::min<std::size_t>(offset, bytes.size()));
      const std::size_t count = std::min(rest.size(), into.size());
      std::copy_n(rest.begin(), count, into.begin());
      return count;
    }
    void write(std::uint64_t /*offset*/, ByteSpan /*bytes*/) override { std::abort(); }
    std::uint8_t* map(std::size_t /*size*/) override { std::abort(); }
    void truncate(std::uint64_t /*size*/) override { std::abort(); }
    void sync() override { std::abort(); }
    void require_untouched(std::uint64_t /*size*/) override { std::abort(); }
    bool is_at(const Path& /*path*/) override { std::abort(); }
    std::optional<Permissions> permissions() override { std::abort(); }
    void set_permissions(const std::optional<Permissions>& /*permissions*/) override { std::abort(); }
    bool opened_by_this_process() override { return true; }

    ByteSpan bytes;
  };

  std::unique_ptr<File> open(const Path& path) override {
    return path == "fuzzed" ? std::make_unique<Opened>(bytes) : real().open(path);
  }
  std::unique_ptr<File> create(const Path& /*path*/, Existing /*existing*/) override { std::abort(); }
  void rename(const Path& /*from*/, const Path& /*to*/) override { std::abort(); }

  Buffer bytes;
};

// Where the packed part of a payload begins, if it has one.
std::optional<std::size_t> packed_offset(RecordKind kind, ByteSpan payload) {
  if (kind != RecordKind::block)
    return kind == RecordKind::packed_note ? std::optional<std::size_t>(0) : std::nullopt;
  ByteReader in(payload);
  in.take(std::uint64_t{8} * BlockHead::decode(in).hashed);
  in.get_sized();
  return payload.size() - in.rest().size();
}

Buffer to_log(ByteSpan loose) {
  static Packer packer;
  Buffer log = encode_preamble();
  ByteReader in(loose);
  for (const bool packs = (in.get<std::uint8_t>() & 1U) != 0; in.rest().size() >= 3;) {
    const auto kind = in.get<RecordKind>();
    const auto length = in.get<std::uint16_t>();
    const ByteSpan given = in.take(std::min<std::size_t>(length, in.rest().size()));
    const std::optional<std::size_t> offset = packs ? packed_offset(kind, given) : std::nullopt;
    Buffer payload(given.first(offset.value_or(given.size())));
    const ByteSpan rest = given.subspan(payload.size());
    if (offset) packer.pack({&rest, 1}, payload);
    append_record(log, kind, payload);
  }
  return log;
}

Path fixtures() { return Path(STEPLOG_SOURCE_DIR) / "recordings/format/v1"; }

bool replay(OneFile& files, bool has_other_layout) {
  const LayoutOptions layout{true, {{{"heading", "lives"}}, {"input.say"}}};
  SessionImpl session({.game = "toy", .clock = toy::clock, .replay = "fuzzed"}, inspect_build,
                      {.keep_going = true, .layout = has_other_layout ? layout : LayoutOptions()}, files);
  toy::World world(session.options().seed,
                   has_other_layout ? toy::Faults{.wide = 0, .extra = 0} : toy::Faults());
  session.start(StateRef::loadable(world));
  for (int step = 0; step < 40 && session.running(); ++step) {
    toy::Input input;
    LastCall unused = nullptr;
    session.begin_step(InputRef::to(input), unused);
    if (step == 5) Context(session).capture("clock", [] { return 0; });
    session.end_step(StateRef::loadable(world));
    if (step == 7) session.seek(session.clock().index() + 12, StateRef::loadable(world));
  }
  return session.finish().verdict != Verdict::damaged;
}

// Reads what `why` does of a log that differs at step 2.
void look_for_cause(LogReader& log) {
  Finding finding;
  finding.verdict = Verdict::diverged;
  finding.earliest_step = log.start().index;
  finding.step = log.start().index + 2;
  Header own = log.header();
  own.files = {{"mods", "folder: a/b"}, {"mods/a", "absent"}};
  gather_evidence(finding, log, own);
  const toy::World world(0);
  Encoder encoder;
  encoder.note_framing(true);
  Value state;
  encoder.encode(world, state, Encoder::Fields::hashed, root_of(world));
  for (const Difference& field : recover({state}, digest_in(log, finding.step), 0.001).fields)
    difference_json(field);
  log.seek(0);
}

Path log_with_evidence(const Path& folder) {
  SessionImpl session(
      {.game = "toy", .clock = toy::clock, .record = folder / "evidence.steplog", .files = {fixtures()}},
      inspect_build);
  toy::World world(0);
  const StateRef state = StateRef::to(world);
  session.start(state);
  for (toy::Input input; session.clock().index() < 4; session.end_step(state)) {
    ++world.units[1].hp;
    LastCall unused = nullptr;
    session.begin_step(InputRef::to(input), unused, &state);
    input.left = !input.left;
  }
  session.finish();
  return folder / "evidence.steplog";
}

}  // namespace

bool run_log(ByteSpan bytes) {
  OneFile files;
  files.bytes = to_log(bytes);
  const ReadOptions options{.files = &files};
  static const Path good = fixtures() / "full.steplog";
  const unsigned job = bytes[0] / 2 % log_jobs;
  if (job == 1 || job == 5) {
    const Finding finding = job == 1
                                ? diff_logs(good, "fuzzed", options).finding
                                : diff_logs("fuzzed", good, options, [](double /*done*/) {}, {true}).finding;
    for (const Difference& field : finding.fields) difference_json(field);
    return finding.verdict != Verdict::damaged;
  }
  if (job == 2 || job == 6) return replay(files, job == 6);

  LogReader log("fuzzed", options);
  if (job == 3) {
    LogReader other(good);
    find_slips(other, log, 3, {FieldPath("units[].x"), FieldPath("score")});
    find_drifts(other, log, 3, {FieldPath("score")}, [] {});
  }
  if (job == 7) look_for_cause(log);
  ShapeCache shapes;
  JsonWriter json([](std::string_view /*text*/) {});
  for (Entry entry; log.next(entry);) {
    if (job == 0) write_script_line(json, entry, &log.start(), shapes);
  }
  const bool is_whole = log.ending().verdict == Verdict::match;
  if (job == 4) log.seek_keyframe(log.position());
  return is_whole;
}

std::vector<Buffer> log_seeds() {
  std::vector<Buffer> seeds;
  const TempFolder folder;
  std::vector<Path> logs{log_with_evidence(folder.path())};
  for (const char* name : {"hash", "fields", "full", "sparse", "killed", "mid-game", "rewound"})
    logs.push_back(fixtures() / cat(name, ".steplog"));
  for (const Path& log : logs) {
    for (std::uint8_t mode = 0; mode < 2 * log_jobs; ++mode) {
      const bool unpacks = mode % 2 != 0;
      Buffer& seed = seeds.emplace_back();
      seed.put(mode);
      const std::unique_ptr<File> file = FileSystem::real().open(log);
      RecordReader records(*file, default_max_snapshot_bytes);
      while (const std::optional<Record> record = records.next()) {
        const std::optional<std::size_t> offset =
            unpacks ? packed_offset(record->kind, record->payload) : std::nullopt;
        const ByteSpan plain = record->payload.first(offset.value_or(record->payload.size()));
        Buffer unpacked;
        if (offset) Unpacker().unpack(record->payload.subspan(*offset), mebibyte, unpacked);
        seed.put(record->kind);
        seed.put(static_cast<std::uint16_t>(plain.size() + unpacked.size()));
        seed.append(plain);
        seed.append(unpacked);
      }
    }
  }
  return seeds;
}

}  // namespace steplog::test
