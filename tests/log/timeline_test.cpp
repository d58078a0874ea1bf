#include "log/live_writer.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

const Header header{
    .game = "toy", .game_version = "", .clock = toy::clock, .tags = {}, .content = {}, .build = {}};

// Writes whatever a writer allows, at random, and keeps the timeline that a reader should find.
class Scribbler {
 public:
  Scribbler(const Path& path, Random& random) : writer(path, header, Existing::replace), random_(random) {
    writer.paths(Strings{"", "a", "b"});
    writer.start(first, 1, {});
  }

  void act(std::uint64_t rewind_odds) {
    const std::uint64_t end = first + expected.size();
    if (random_.chance(1, rewind_odds)) {
      const std::uint64_t back =
          std::min<std::uint64_t>(expected.size(), random_.below(random_.chance(1, 200) ? 50 : 3));
      writer.rewind(end - back);
      expected.resize(expected.size() - back);
      finished_ = std::min(finished_, expected.size());
    } else if (expected.size() - finished_ <= random_.below(4)) {
      Entry& entry = expected.emplace_back();
      entry.step = Clock(toy::clock, end).command_step();
      entry.input = random_.chance(1, 9) ? encode(cereal::make_nvp(cat("n", random_.below(50)).c_str(), 1))
                                         : encode(random_.below(2));
      writer.input(end, entry.input);
    } else {
      finish(expected[finished_++]);
    }
  }

  static constexpr std::uint64_t first = 1000;
  LiveWriter writer;
  std::vector<Entry> expected;

 private:
  void finish(Entry& entry) {
    entry.finished = true;
    if (random_.chance(9, 10)) {
      entry.hash = random_.next();
      for (std::uint64_t i = random_.below(4); i > 0; --i)
        entry.fingerprints.push_back(random_.between<std::uint16_t>(0, 2));
      if (random_.chance(1, 900)) entry.notes.push_back({NoteKind::state, "", encode(entry.step.index)});
    }
    if (random_.chance(1, 20)) entry.notes.push_back({NoteKind::capture, "dice", encode(random_.next())});
    for (const Note& note : entry.notes) writer.note(entry.step.index, note);
    writer.done(entry.step.index, entry.hash, entry.fingerprints);
  }

  Random& random_;
  std::size_t finished_ = 0;
};

void check_timeline(const Path& path, const std::vector<Entry>& expected, Random& random) {
  const std::vector<Entry> found = read_log(path).entries;
  REQUIRE(found.size() == expected.size());
  REQUIRE(std::equal(found.begin(), found.end(), expected.begin(), same_entry));

  LogReader reader(path);
  for (int i = 0; i < 10; ++i) {
    const std::uint64_t target = random.below(expected.size());
    reader.seek(Scribbler::first + target);
    Entry entry;
    REQUIRE((reader.next(entry) && same_entry(entry, expected[target])));

    std::uint64_t keyframe = target;
    while (keyframe > 0 && expected[keyframe - 1].state() == nullptr) --keyframe;
    REQUIRE(reader.seek_keyframe(Scribbler::first + target).index == Scribbler::first + keyframe);
    REQUIRE((reader.next(entry) && same_entry(entry, expected[keyframe])));
  }
}

}  // namespace

TEST_CASE(
    "any timeline, with leading inputs and rewinds, reads back the same live, compacted and by seeking") {
  SEEDED_RANDOM(random);
  const TempFolder folder;
  for (const std::uint64_t rewind_odds : {7U, 1'000'000U}) {
    Scribbler scribbler(folder / "a.steplog", random);
    for (int i = 0; i < 70'000; ++i) scribbler.act(rewind_odds);
    REQUIRE(scribbler.expected.size() > 2 * max_block_steps);
    check_timeline(folder / "a.steplog", scribbler.expected, random);
    scribbler.writer.end(false);
    scribbler.writer.compact();
    REQUIRE(LogReader(folder / "a.steplog").layout() == Layout::compact);
    check_timeline(folder / "a.steplog", scribbler.expected, random);
  }
}

TEST_CASE("the writer refuses a skipped index") {
  const TempFolder folder;
  LiveWriter writer(folder / "a.steplog", header, Existing::refuse);
  CHECK(error_of([&] { writer.input(0, encode(1)); }).code() == Errc::misuse);
  writer.start(0, 1, {});
  CHECK(error_of([&] { writer.done(0, 1, {}); }).code() == Errc::misuse);
  CHECK_HAS(error_of([&] { writer.input(1, encode(1)); }).what(), "step 1 came where step 0 is due");
  CHECK(error_of([&] { writer.rewind(1); }).code() == Errc::misuse);
  CHECK(error_of([&] { writer.input(0, encode(std::string(max_input_bytes, 'x'))); }).code() == Errc::limit);
}

}  // namespace steplog::test
