#include "cli/diff/log_diff.hpp"
#include "log/live_writer.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

// A finished log that was never compacted, as when the disk had no room for that.
void copy_as_live(const Path& from, const Path& to) {
  LogReader log(from);
  LiveWriter writer(to, log.header(), Existing::replace);
  for (const Note& note : log.start().notes) writer.note(0, note);
  writer.paths(log.paths());
  writer.start(0, log.start().hash, log.start().fingerprints);
  for (Entry entry; log.next(entry);) {
    writer.input(entry.step.index, entry.input);
    writer.done(entry.step.index, entry.hash, entry.fingerprints);
  }
  writer.end(true);
}

Verdict replay_verdict(const Path& path) {
  try {
    return replay_toy(path).verdict;
  } catch (const Error& error) {
    return verdict_for(error.code());
  }
}

// How many whole steps the file gives. They must be the original's.
std::size_t steps_kept(const Path& path, const std::vector<Entry>& original) {
  try {
    std::vector<Entry> entries = read_log(path).entries;
    std::erase_if(entries, [](const Entry& entry) { return !entry.finished; });
    REQUIRE(entries.size() <= original.size());
    REQUIRE(std::equal(entries.begin(), entries.end(), original.begin(), same_entry));
    return entries.size();
  } catch (const Error&) {
    return 0;
  }
}

std::vector<std::string> records_of(const Path& path) {
  const std::string bytes = read_text(path);
  const auto file = FileSystem::real().open(path);
  RecordReader reader(*file, default_max_snapshot_bytes);
  Strings records{bytes.substr(0, preamble_bytes)};
  while (const auto record = reader.next())
    records.push_back(bytes.substr(record->offset, record_head_bytes + record->payload.size()));
  return records;
}

void write_joined(const Path& path, const Strings& records) {
  write_text(path, std::accumulate(records.begin(), records.end(), std::string()));
}

std::string record_of(int kind, std::string_view payload) {
  Buffer record;
  append_record(record, static_cast<RecordKind>(kind), bytes_of(payload));
  return std::string(text_of(record));
}

}  // namespace

TEST_CASE("a log cut at any byte, or with any byte changed, keeps whole steps and never matches") {
  SEEDED_RANDOM(random);
  const TempFolder folder;
  record_toy(folder / "compact", 12);
  copy_as_live(folder / "compact", folder / "live");
  const Path good = folder / GENERATE("compact", "live");
  const Path bad = folder / "bad";
  REQUIRE(replay_verdict(good) == Verdict::match);
  const std::vector<Entry> original = read_log(good).entries;
  const std::string bytes = read_text(good);

  std::size_t kept = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    INFO(good.filename() << " at byte " << at);
    write_text(bad, bytes.substr(0, at));
    REQUIRE(replay_verdict(bad) == (at == 0 ? Verdict::damaged : Verdict::incomplete));
    REQUIRE(diff_logs(good, bad).finding.verdict != Verdict::match);
    const std::size_t kept_now = steps_kept(bad, original);
    REQUIRE(kept_now >= std::exchange(kept, kept_now));

    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ random.between(1, 255));
    write_text(bad, changed);
    // A kind of zero is how a live log ends.
    const Verdict verdict = replay_verdict(bad);
    REQUIRE((verdict == Verdict::damaged || (verdict == Verdict::incomplete && changed[at] == 0)));
    REQUIRE(diff_logs(bad, good).finding.verdict != Verdict::match);
    REQUIRE(steps_kept(bad, original) == kept);
  }
  CHECK(kept == 12);
}

TEST_CASE("a small file that claims a huge record is refused, with the offset") {
  const TempFolder folder;
  const auto length = GENERATE(0xfffffff0U, 0x10000000U);
  std::string head = record_of(static_cast<int>(RecordKind::header), "");
  store_bytes(&head[1], length);
  for (std::size_t i = 1; i <= 4; ++i) head[5] = static_cast<char>(head[5] ^ head[i]);
  write_text(folder / "huge", cat(text_of(encode_preamble()), head, std::string(73, 'x')));
  REQUIRE(std::filesystem::file_size(folder / "huge") == 100);
  const Error error = error_of([&] { LogReader{folder / "huge"}; });
  CHECK(error.code() == Errc::damaged);
  CHECK_HAS(error.what(), cat("huge: damaged at byte offset 17: a record claims ", length, " bytes"));
}

TEST_CASE("the reader never reads on past a gap") {
  const TempFolder folder;
  Options options = toy_options();
  options.keyframe_every = 0;
  record_toy(folder / "compact", 2 * max_block_steps + 5, options);
  copy_as_live(folder / "compact", folder / "live");
  const bool live = GENERATE(false, true);
  Strings records = records_of(folder / (live ? "live" : "compact"));
  const auto kind = static_cast<char>(live ? RecordKind::done : RecordKind::block);
  const auto first =
      std::find_if(records.begin(), records.end(), [&](const std::string& r) { return r[0] == kind; });
  records.erase(first + 1);
  write_joined(folder / "gap", records);
  const WholeLog log = read_log(folder / "gap");
  CHECK(log.ending.verdict == Verdict::damaged);
  CHECK(log.entries.size() == (live ? 1 : max_block_steps));
  CHECK_HAS(log.ending.message, "is due");
}

TEST_CASE("an unknown record is skipped if it is optional, and is damage if not") {
  const TempFolder folder;
  record_toy(folder / "a", 12);
  Strings records = records_of(folder / "a");
  const auto extra = records.insert(records.end() - 3, record_of(0xc1, "from a later version"));
  write_joined(folder / "a", records);
  CHECK(replay_verdict(folder / "a") == Verdict::match);
  *extra = record_of(0x41, "from a later version");
  write_joined(folder / "a", records);
  CHECK(replay_verdict(folder / "a") == Verdict::damaged);
}

TEST_CASE("an index that points outside the blocks is not used, and seeking reads from the start") {
  const TempFolder folder;
  record_toy(folder / "a", max_block_steps + 20);
  Strings records = records_of(folder / "a");
  std::string& index = records[records.size() - 2];
  std::string rows = index.substr(record_head_bytes);
  REQUIRE(rows.size() == 2 * 24);
  store_bytes(&rows[24 + 8], GENERATE(std::uint64_t{3}, std::uint64_t{1} << 40U, ~std::uint64_t{0}));
  index = record_of(static_cast<int>(RecordKind::index), rows);
  write_joined(folder / "a", records);
  LogReader log(folder / "a");
  log.seek(max_block_steps + 10);
  Entry entry;
  REQUIRE(log.next(entry));
  CHECK(entry.step.index == max_block_steps + 10);
}

TEST_CASE("two logs joined end to end are not one log") {
  const TempFolder folder;
  record_toy(folder / "a", 12);
  write_text(folder / "twice", read_text(folder / "a") + read_text(folder / "a"));
  CHECK_HAS(read_log(folder / "twice").ending.message, "more after the end record");
}

}  // namespace steplog::test
