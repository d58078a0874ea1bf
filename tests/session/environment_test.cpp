#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {

TEST_CASE("the environment chooses whether a game records or replays") {
  const Shell shell;
  CHECK(shell.run("toy").all().empty());
  CHECK(shell.files().empty());
  shell.must("STEPLOG_RECORD=a.steplog STEPLOG_SEED=4 toy");
  CHECK(LogReader(shell / "a.steplog").header().seed == 4);
  CHECK(shell.run("STEPLOG_REPLAY=a.steplog toy").err == "steplog: match: 100 steps, 100 hashes compared\n");

  const Ran diverged = shell.run("STEPLOG_REPLAY=a.steplog STEPLOG_RECORD=b.steplog toy wound=30");
  CHECK(diverged.code == 1);
  CHECK(diverged.err == "steplog: diverged: first observed difference at step 30: units[].hp\n");
  CHECK(shell.verdict("diff a.steplog b.steplog", "diverged").at("step") == 30);

  CHECK_HAS(shell.run("STEPLOG_RECORD=a.steplog toy").err, "a.steplog: already exists");
  shell.must("STEPLOG_RECORD=a.steplog STEPLOG_OVERWRITE=1 toy");
}

TEST_CASE("the first Session claims the environment, and later ones record to numbered files") {
  const Shell shell;
  setenv("STEPLOG_RECORD", (shell / "run.steplog").c_str(), 1);
  for (const std::uint64_t steps : {3U, 4U}) {
    Session session(Options::from_environment("toy", toy::clock));
    CHECK(shell.must("echo \"[$STEPLOG_RECORD]\"") == "[]\n");
    toy::World world(session.seed());
    session.start(world);
    play_toy(session, world, steps);
    session.finish();
  }
  CHECK(shell.files() == Strings{"run.2.steplog", "run.steplog"});
  CHECK(replay_toy(shell / "run.2.steplog").steps_checked == 4);
}

TEST_CASE("a game that hands over its loop records and replays by its own arguments") {
  const Shell shell;
  shell.must("marine --record a.steplog --random --steps=40 --seed 3 --its-own-flag");
  CHECK_HAS(shell.run("marine --replay a.steplog").err, "match: 40 steps");
  CHECK(shell.run("marine").code == 2);
  CHECK(shell.run("marine --steps -1").code == 2);
  CHECK(shell.run("arena --replay a.steplog --headless").code == 2);
  CHECK_HAS(shell.must("marine --help"), "--replay FILE");
}

TEST_CASE("a log holds no user name, host name or path") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 5 -o \"$PWD/a.steplog\"");
  const std::string info = shell.must("steplog info a.steplog --json");
  CHECK_LACKS(info, "/");
  CHECK_LACKS(info, cat('"', lines_of(shell.must("uname -n")).at(0), '"'));
  CHECK_HAS(info, "libm_fingerprint");
}

}  // namespace steplog::test
