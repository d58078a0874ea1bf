#include "log/v1/record.hpp"
#include "support/shell.hpp"

namespace steplog::test {
namespace {

struct Recorded : Shell {
  Recorded() { must("steplog record --game toy --random --steps 600 -o a.steplog"); }
};

}  // namespace

TEST_CASE_METHOD(Recorded, "a pass says how many hashes it compared, whatever the game prints") {
  CHECK(must("steplog verify --game 'toy noisy=1' a.steplog") ==
        "match  a.steplog: 600 steps, 600 hashes compared\n");
  const Json result = verdict("verify --game toy a.steplog", "match");
  CHECK(result.at("steps_checked") == 600);
  CHECK(result.at("step").is_null());
  CHECK(result.at("shift").is_null());
  CHECK(result.at("causes") == Json::array());
  CHECK(result.at("warnings") == Json::array());
}

TEST_CASE_METHOD(Recorded, "verify names the field from the log alone, and the values with a reference") {
  const Json alone = verdict("verify --game 'toy wound=412' a.steplog", "diverged");
  CHECK(alone.at("step") == 412);
  CHECK(alone.at("steps_checked") == 412);
  CHECK(paths_of(alone) == Strings{"units[].hp"});
  CHECK(!alone.at("fields")[0].contains("expected"));
  CHECK(alone.at("inputs").back().at("to") == 412);

  const Json both = verdict("verify --game 'toy wound=412 nudge=412' --reference toy a.steplog", "diverged");
  REQUIRE(paths_of(both) == Strings{"units[3].x", "units[17].hp"});
  CHECK(both.at("fields")[0].at("ulps") == 1);
  CHECK(both.at("fields")[1].at("expected") == 40);
  CHECK(both.at("fields")[1].at("actual") == 39);

  const Json bad = verdict("verify --game 'toy wound=412' --reference 'toy nudge=9' a.steplog", "diverged");
  CHECK(paths_of(bad) == Strings{"units[].hp"});
  CHECK_HAS(bad.at("notes").dump(), "the reference build does not match the log either");
}

TEST_CASE("a game killed inside step 500 leaves steps 0 to 499 and the input of step 500") {
  const Shell shell;
  write_text(shell / "script", "{\"repeat\": 500}\n{\"input\": {\"turn\": 77}, \"repeat\": 9}");
  CHECK(shell.run("steplog record --game 'toy kill=500' --inputs script -o a.steplog").code == 1);
  const Strings lines = lines_of(shell.must("steplog dump --json a.steplog"));
  REQUIRE(lines.size() == 501);
  CHECK(Json::parse(lines[499]).at("hash").is_string());
  CHECK(Json::parse(lines[500]).at("hash").is_null());
  CHECK(Json::parse(lines[500]).at("input").at("turn") == 77);

  const Json again = shell.verdict("verify --game 'toy kill=500' a.steplog", "crashed");
  CHECK(again.at("step") == 500);
  CHECK(again.at("steps_checked") == 500);
  CHECK(again.at("process").at("signal") == 9);
  CHECK(shell.verdict("verify --game toy a.steplog", "incomplete").at("steps_checked") == 500);
  shell.must("steplog verify --game toy a.steplog --allow-incomplete");
}

TEST_CASE_METHOD(Recorded, "a game that dies, hangs or leaves gets its own verdict") {
  const Json crash = verdict("verify --game 'toy abort=70' a.steplog", "crashed");
  CHECK(crash.at("step") == 70);
  CHECK_HAS(crash.at("process").at("error_output").get<std::string>(), "the reactor melted");
  CHECK(verdict("verify --game 'toy hang=70' --timeout 1 a.steplog", "timed-out").at("step") == 70);
  CHECK(verdict("verify --game 'toy exit=70' a.steplog", "exited-early").at("step") == 70);
  CHECK(verdict("verify --game 'toy quit=599' a.steplog", "exited-early").at("step") == 599);
  verdict("verify --game 'toy abort_at_exit=1' a.steplog", "crashed");
  CHECK(verdict("verify --game 'toy wound=9 abort_at_exit=1' a.steplog", "diverged").at("step") == 9);
}

TEST_CASE_METHOD(Recorded, "what cannot be judged is never a pass") {
  CHECK_HAS(verdict("verify --game true a.steplog", "error").dump(), "never took the request");
  CHECK_HAS(verdict("verify --game ./missing a.steplog", "error").dump(), "./missing: cannot start");
  CHECK_HAS(verdict("verify --game toy missing.steplog", "error").dump(), "missing.steplog: cannot open");
  verdict("verify --game 'toy other_game=1' a.steplog", "wrong-game");
  verdict("verify --game 'toy rate=120' a.steplog", "wrong-game");
  write_text(*this / "text.steplog", "hello\n");
  verdict("verify --game toy text.steplog", "damaged");
  must("head -c 700 a.steplog > stub.steplog");
  CHECK(run("steplog verify --game toy stub.steplog --allow-incomplete").code == 3);
  CHECK(run("steplog verify --json a.steplog").json().at("verdict") == "error");
}

TEST_CASE("a folder with no recordings is no pass") {
  const Shell shell;
  const Ran ran = shell.run("mkdir empty; steplog verify --game toy empty --json");
  CHECK(ran.code == 2);
  CHECK(ran.json().at("verdict") == "error");
  CHECK_HAS(ran.err, "empty: holds no .steplog recordings");
}

TEST_CASE_METHOD(Recorded, "another build is shown, and format, layout and behavior have three messages") {
  const std::string passed = must("steplog verify --game 'toy_other_build levels=2' a.steplog");
  CHECK_HAS(passed, "content.levels");
  CHECK_HAS(passed, "1 recorded, 2 now");

  const Json behavior = verdict("verify --game 'toy_other_build wound=3' a.steplog", "diverged");
  CHECK(behavior.at("message") == "first observed difference at step 3");
  CHECK(behavior.at("builds").at("expected").contains("compiler"));
  CHECK(behavior.at("builds").at("actual").at("char_sign") == "unsigned");

  const Json layout = verdict("verify --game 'toy extra=1' a.steplog", "start-differs");
  CHECK_HAS(layout.at("message").dump(), "the layout of the state has changed");
  CHECK(paths_of(layout) == Strings{"lives"});
  CHECK_HAS(run("steplog verify --game 'toy wide=1' a.steplog").out,
            "score  its type was int32, and is now int64");

  std::string bytes = read_text(*this / "a.steplog");
  store_bytes(&bytes[magic.size()], std::array{9U, ~9U});
  write_text(*this / "future.steplog", bytes);
  CHECK_HAS(verdict("verify --game toy future.steplog", "error").at("message").dump(), "format version 9");
}

TEST_CASE("a difference is called the first observed, and saved state narrows it") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 3100 --detail full -o full.steplog");
  shell.must("steplog record --game toy --steps 3100 --keyframe-every 500 -o keyframes.steplog");
  const Json full = shell.verdict("verify --game 'toy timer=10' full.steplog", "diverged");
  CHECK(full.at("message") == "first observed difference at step 3000");
  CHECK(paths_of(full) == Strings{"units[5].x"});
  CHECK(full.at("unhashed")[0].at("path") == "timer");
  CHECK(full.at("unhashed")[0].at("step") == 10);
  CHECK_HAS(shell.run("steplog verify --game 'toy timer=10' keyframes.steplog").out,
            "timer  by step 499: expected 500, actual 501");

  shell.must("steplog record --game 'toy timer=10' --steps 3100 --detail full -o other.steplog");
  CHECK(shell.verdict("diff full.steplog other.steplog", "diverged").at("unhashed")[0].at("step") == 10);
}

TEST_CASE("a hash that never changes gets a warning") {
  const Shell shell;
  CHECK_HAS(shell.run("steplog record --game 'toy stage=4' --steps 50 -o a.steplog").err,
            "may not be covered");
  CHECK_HAS(shell.must("steplog verify --game 'toy stage=4' a.steplog"), "may not be covered");
  CHECK_HAS(shell.must("steplog info a.steplog"), "may not be covered");
}

TEST_CASE("a game is verified at each stage of adoption") {
  const Shell shell;
  const auto [stage, path] =
      GENERATE(table<std::string, std::string>({{"0", "state"}, {"1", "state[]"}, {"2", "units[].hp"}}));
  shell.must(cat("steplog record --game 'toy stage=", stage, "' --random --steps 50 -o a.steplog"));
  shell.verdict(cat("verify --game 'toy stage=", stage, "' a.steplog"), "match");
  const Json result =
      shell.verdict(cat("verify --game 'toy wound=20 stage=", stage, "' a.steplog"), "diverged");
  CHECK(result.at("step") == 20);
  CHECK(paths_of(result) == Strings{path});
}

TEST_CASE("hashing every Nth step gives a range, and still covers the last step") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 95 --hash-every 10 -o a.steplog");
  CHECK(shell.verdict("verify --game toy a.steplog", "match").at("hashes_checked") == 10);
  const Json result = shell.verdict("verify --game 'toy wound=33' a.steplog", "diverged");
  CHECK(result.at("step_range") == Json{30, 39});
  CHECK(result.at("steps_checked") == 30);
  CHECK(shell.verdict("verify --game 'toy wound=94' a.steplog", "diverged").at("step") == 94);
}

TEST_CASE_METHOD(Recorded, "the next command works as it is printed, whatever the log is called") {
  const std::string name = GENERATE(R"(-x.steplog)", R"(caf\351 \n.steplog)", R"(it\047s $HOME.steplog)");
  write_text(*this / "try.sh", cat("name=$(printf -- '", name, R"sh('); cp a.steplog "./$name"
    next() { sed -n 's/^  next: //p'; }
    for time in 1 2; do
      eval "$(eval "$(steplog verify --game 'toy abort=3' -- "$name" | next)" | next)" || exit
    done)sh"));
  CHECK_HAS(must("bash try.sh"), "small2");
}

TEST_CASE_METHOD(Recorded, "the timeout holds for every game that any verb starts") {
  const std::string verb = GENERATE(
      "dump a.steplog --state 9 --game 'toy hang=5'", "trim a.steplog --from 9 -o b --game 'toy hang=5'",
      "plot a.steplog --field score --game 'toy hang=5'",
      "minimize a.steplog -o b --game toy --reference 'toy hang=5'",
      "debug a.steplog --debugger true --game 'toy wound=9' --reference 'toy hang=5'");
  const Ran ran = run("timeout 40 steplog " + verb + " --timeout 0.5");
  CHECK(ran.code != 124);
  CHECK_LACKS(ran.err, "--help");
}

TEST_CASE("closing a log is given more time than a step") {
  const Shell shell;
  // While the log is ended and not yet compact, the game is stopped for longer than the timeout. It then
  // takes a moment to exit, and that moment must not be added to the closing.
  write_text(shell / "slow_rename.c", R"(#include <fcntl.h>
    #include <stdio.h>
    #include <string.h>
    #include <unistd.h>
    int rename(const char* from, const char* to) {
      if (strcmp(strrchr(to, '/'), "/log") == 0) sleep(3);
      return renameat(AT_FDCWD, from, AT_FDCWD, to);
    }
    __attribute__((destructor)) static void exit_slowly(void) { usleep(200000); })");
  shell.must("cc -shared -fPIC slow_rename.c -o slow.so");
  shell.must(
      "steplog record --timeout 1 --game 'env LD_PRELOAD=./slow.so bugs clean_lookups' --steps 50 -o "
      "a.steplog");
  shell.verdict("verify --game 'bugs clean_lookups' a.steplog", "match");
}

}  // namespace steplog::test
