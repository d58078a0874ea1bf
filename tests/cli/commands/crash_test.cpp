// What is said of a game that dies, and how `minimize` tells one death from another.

#include "support/shell.hpp"

namespace steplog::test {
namespace {

// The shield goes up at step 5, and the shot at step 10 kills the game.
struct Crashing : Shell {
  void record(const std::string& game) const {
    write_text(*this / "script", R"({"repeat": 5}
      {"input": {"move": 1}}
      {"repeat": 4}
      {"input": {"fire": true}})");
    REQUIRE(run(cat("steplog record --game '", game, "' --inputs script -o a.steplog")).code == 1);
  }
};

bool can_trace() {
  if (!CrashTracer::is_available()) skip_test("the command was built without libdw");
  return CrashTracer::is_available();
}

}  // namespace

TEST_CASE_METHOD(Crashing, "a crash has its stack, also under a launcher or a crash handler") {
  if (!can_trace()) return;
  write_text(*this / "launch.sh", "bugs two_crashes $*; exit $?");
  const std::string way = GENERATE("fault", "fault exits", "fault aborts", "fault raises", "null_call",
                                   "null_call exits", "null_call raises", "silent_exit");
  const std::string game = cat(GENERATE("bugs two_crashes ", "sh launch.sh "), way);
  INFO(game);
  record(game);
  const Json stack =
      verdict(cat("verify --html r.html --game '", game, "' a.steplog"), "crashed").at("process").at("stack");
  INFO(stack.dump(1));
  REQUIRE(stack.size() >= 3);
  CHECK(stack[0].at("function") == "TwoCrashes::hit_shield");
  CHECK(stack[1].at("function") == "TwoCrashes::update");
  CHECK(stack.back().at("function") == "main");
  const Strings source = lines_of(read_text(stack[0].at("file").get<std::string>()));
  CHECK_HAS(source.at(stack[0].at("line").get<std::size_t>() - 1),
            "// site: hit_shield by " + way.substr(0, way.find(' ')));
  const std::string place = cat("failing.cpp:", stack[0].at("line").get<int>());
  CHECK_HAS(run(cat("steplog verify --game '", game, "' a.steplog")).out, place);
  CHECK_HAS(read_text(*this / "r.html"), place);
}

TEST_CASE_METHOD(Crashing, "an endless recursion takes one line of the stack") {
  if (!can_trace()) return;
  record("bugs two_crashes recursion");
  const Strings lines = lines_of(run("steplog verify --game 'bugs two_crashes recursion' a.steplog").out);
  const auto count = [&](const char* part) {
    return std::ranges::count_if(
        lines, [&](const std::string& line) { return line.find(part) != std::string::npos; });
  };
  CHECK(count("(calling itself)") == 1);
  CHECK(count("hit_shield") <= 2);  // The stack may have run out on another line of the function.
}

TEST_CASE_METHOD(Crashing, "a crash is reported with the end of standard output") {
  record("bugs two_crashes script_error");
  CHECK(verdict("verify --game 'bugs two_crashes script_error' a.steplog", "crashed")
            .at("process")
            .at("output") == "check b failed\n");
  CHECK_HAS(run("steplog verify --game 'bugs two_crashes script_error' a.steplog").out, "check b failed");
}

TEST_CASE_METHOD(Crashing, "minimize tells two faults apart by their stacks, and two errors by their words") {
  const std::string game =
      cat("bugs two_crashes ", GENERATE("fault", "fault exits", "silent_exit", "assertion", "script_error"));
  if (!game.ends_with("assertion") && !game.ends_with("error") && !can_trace()) return;
  record(game);
  for (const char* jobs : {"1", "4"})
    must(cat("steplog minimize --game '", game, "' a.steplog --jobs ", jobs, " -o small", jobs));
  must("cmp small1 small4");
  CHECK_HAS(must("steplog dump small1"), "move: 1");
  CHECK(lines_of(must("steplog dump --json small1")).size() == 2);
}

TEST_CASE("a player's exit inside a step is no failure if the replay does the same") {
  const Shell shell;
  shell.must("STEPLOG_RECORD=a.steplog toy exit=30");
  CHECK_HAS(shell.must("steplog verify --allow-incomplete --game 'toy exit=30' a.steplog"), "incomplete");
  shell.verdict("verify --game 'toy exit=29' a.steplog", "exited-early");
  shell.verdict("verify --game 'toy exit=30 exit_code=1' a.steplog", "crashed");
}

}  // namespace steplog::test
