#include <atomic>
#include <future>

#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {

TEST_CASE("a log that is being written reads as a prefix that only grows") {
  const Shell shell;
  Options options = toy_options();
  options.record = shell / "a.steplog";
  options.keep_last_seconds = GENERATE(0U, 5U);
  Session session(options);
  toy::World world(session.seed());
  session.start(world);
  play_toy(session, world, 1);
  std::atomic<std::uint64_t> reads = 0;
  auto writer = std::async(std::launch::async, [&] {
    while (reads < 12 && session.clock().index() < 20'000)
      play_toy(session, world, session.clock().index() + 1);
    return session.finish();
  });
  std::uint64_t reached = 0;
  for (Verdict verdict = Verdict::incomplete; verdict != Verdict::match; ++reads) {
    Session reader({.game = "toy", .clock = toy::clock, .replay = options.record});
    toy::World copy(reader.seed());
    reader.start(copy, with_loading);
    play_toy(reader, copy, toy::never);
    verdict = reader.finish().verdict;
    INFO(reader.finish().message);
    REQUIRE((verdict == Verdict::incomplete || verdict == Verdict::match));
    REQUIRE(reader.clock().index() >= std::exchange(reached, reader.clock().index()));
  }
  CHECK(writer.get().verdict == Verdict::match);
  CHECK(reached == session.clock().index());
}

TEST_CASE("nothing can take the path of a running recorder, even by force") {
  const Shell shell;
  record_toy(shell / "other.steplog", 10);
  Options options = toy_options();
  options.record = shell / "a.steplog";
  options.keep_last_seconds = GENERATE(0U, 1U);
  Session session(options);
  toy::World world(session.seed());
  session.start(world);
  play_toy(session, world, 200);
  CHECK(error_of([&] { const Session second(options); }).code() == Errc::busy);
  for (const char* command :
       {"STEPLOG_OVERWRITE=1 STEPLOG_RECORD=a.steplog toy", "STEPLOG_RECORD=a.steplog toy keep=1",
        "steplog record --game toy --steps 5 --force -o a.steplog",
        "steplog repair other.steplog --force -o a.steplog", "steplog rerecord --game toy a.steplog"}) {
    const Ran ran = shell.run(command);
    CHECK(ran.code == 2);
    CHECK_HAS(ran.all(), "another recorder is writing this file");
  }
  play_toy(session, world, 210);
  CHECK(session.finish().verdict == Verdict::match);
  CHECK(replay_toy(options.record).verdict == Verdict::match);
  CHECK(read_log(options.record).entries.back().step.index == 209);
}

TEST_CASE("no recording is overwritten by accident") {
  const Shell shell;
  record_toy(shell / "a.steplog", 10);
  record_toy(shell / "b.steplog", 20);
  const std::string before = read_text(shell / "a.steplog");
  for (const char* command :
       {"STEPLOG_RECORD=a.steplog toy", "speck --steps 5 --record a.steplog",
        "STEPLOG_OVERWRITE=1 STEPLOG_RECORD=a.steplog STEPLOG_REPLAY=./a.steplog toy",
        "steplog record --game toy --steps 5 -o a.steplog",
        "steplog record --game false --steps 5 --force -o a.steplog", "steplog trim b.steplog -o a.steplog",
        "steplog repair a.steplog --force -o a.steplog",
        "steplog verify --game toy b.steplog --html a.steplog"}) {
    INFO(command);
    CHECK(shell.run(command).code == 2);
    CHECK(read_text(shell / "a.steplog") == before);
  }
}

}  // namespace steplog::test
