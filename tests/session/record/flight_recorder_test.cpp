#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {

TEST_CASE("a flight recorder's file always holds the last steps, in bounded room, and saves on request") {
  const Shell shell;
  constexpr std::uint64_t kept = 120;
  Session session({.game = "toy",
                   .clock = toy::clock,
                   .record = shell / "flight.steplog",
                   .keyframe_every = 50,
                   .keep_last_seconds = 2});
  toy::World world(session.seed());
  session.start(world);
  for (std::uint64_t end = 1; end <= 1000; ++end) {
    play_toy(session, world, end);
    const std::vector<Entry> entries = read_log(shell / "flight.steplog").entries;
    REQUIRE(entries.back().step.index == end - 1);
    REQUIRE((entries.size() >= std::min(end, kept) && entries.size() <= 2 * kept));
    REQUIRE(shell.files().size() <= 2);
  }

  CHECK(!session.save_log(shell / "report.steplog"));
  const Result saved = replay_toy(shell / "report.steplog");
  CHECK(saved.verdict == Verdict::match);
  CHECK(saved.steps_checked == 150);
  CHECK(session.save_log(shell / "report.steplog")->code() == Errc::exists);
  CHECK(session.save_log(shell / "no/folder")->code() == Errc::io);

  play_toy(session, world, 1100);
  CHECK(session.finish().exit_code() == 0);
  CHECK(replay_toy(shell / "flight.steplog").steps_checked == 140);
  CHECK(shell.files() == Strings{"flight.steplog", "report.steplog"});
}

TEST_CASE("a flight recorder survives kill -9, and the next run does not overwrite its log") {
  const Shell shell;
  CHECK(shell.run("STEPLOG_RECORD=flight.steplog toy keep=1 quit=9999 kill=500").code == 137);
  shell.must("STEPLOG_RECORD=flight.steplog toy keep=1");
  CHECK(shell.files() == Strings{"flight.previous.steplog", "flight.steplog"});
  const Json result = shell.verdict("verify --game 'toy kill=500' flight.previous.steplog", "crashed");
  CHECK(result.at("step") == 500);
  CHECK(result.at("first_step") == 420);
}

}  // namespace steplog::test
