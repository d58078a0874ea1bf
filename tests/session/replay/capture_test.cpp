#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

// Runs three steps, of which the second makes the named captures.
Result run_captures(const Options& options, const Strings& names, int& reads) {
  Session session(options);
  std::string state = session.capture("save", [&] { return cat("slot ", ++reads); });
  session.start(state);
  for (int input = 0; session.running() && session.clock().index() < 3; session.end_step(state)) {
    if (session.begin_step(input).index != 1) continue;
    for (const std::string& name : names) state += cat(session.capture(name, [&] { return ++reads; }));
  }
  return session.finish();
}

}  // namespace

TEST_CASE("a replay gets the captured values, and a capture that is missing or out of order is named") {
  const TempFolder folder;
  int reads = 0;
  run_captures({.game = "toy", .clock = toy::clock, .record = folder / "a"}, {"clock", "dice"}, reads);
  const Options replay{.game = "toy", .clock = toy::clock, .replay = folder / "a"};
  CHECK(run_captures(replay, {"clock", "dice"}, reads).verdict == Verdict::match);
  CHECK(reads == 3);

  const auto [names, named] = GENERATE(table<Strings, std::string>(
      {{{"dice", "clock"}, "dice"}, {{"clock"}, "dice"}, {{"clock", "dice", "file"}, "file"}}));
  const Result result = run_captures(replay, names, reads);
  CHECK(result.verdict == Verdict::diverged);
  CHECK(result.step == 1U);
  CHECK(result.fields == Strings{named});
  CHECK_HAS(result.message, cat('\'', named, '\''));
}

TEST_CASE("captures travel through a dump, and two runs that captured differently have different inputs") {
  const Shell shell;
  shell.must("steplog record --game 'toy capture=10' --steps 30 -o a");
  shell.must(
      "steplog dump --json a | steplog record --game 'toy capture=10' --inputs - -o same && cmp a same");
  shell.must(
      R"(steplog dump --json a | sed '16s/"value":/&1/' | steplog record --game 'toy capture=10' --inputs - -o other)");
  const Json result = shell.verdict("diff a other", "inputs-differ");
  CHECK(result.at("step") == 15);
  CHECK(paths_of(result) == Strings{"capture.clock"});
}

TEST_CASE("markers and dropped steps are logged, and shown by info") {
  const Shell shell;
  Session session({.game = "toy", .clock = toy::clock, .record = shell / "a"});
  toy::World world(session.seed());
  session.start(world);
  play_toy(session, world, 7);
  session.mark("boss fight");
  REQUIRE(session.offer_elapsed(1'000'000'000) == Plan{4, 56});
  play_toy(session, world, 20);
  session.finish();
  shell.must("STEPLOG_REPLAY=a STEPLOG_RECORD=copy toy");
  for (const char* log : {"a", "copy"}) {
    const std::string info = shell.must(cat("steplog info ", log));
    CHECK_HAS(info, "step 7: boss fight");
    CHECK_HAS(info, "56 before step 7");
  }
}

TEST_CASE("too many markers in one step stop the recording, with an error that names the log once") {
  const TempFolder folder;
  Session session({.game = "marks", .clock = {1, 1}, .record = folder / "a.steplog"});
  session.start(0);
  for (std::size_t i = 0; i <= max_step_notes; ++i) session.mark("m");
  CHECK(session.error().value().what() ==
        to_utf8(folder / "a.steplog") +
            ": one step has more than 65536 captures and markers; recording stopped");
}

}  // namespace steplog::test
