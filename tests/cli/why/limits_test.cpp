// What `why`, `check` and `minimize` cost on a long log, and how `why` stops early.

#include "cli/check/variations.hpp"
#include "support/lines.hpp"
#include "support/players.hpp"

namespace steplog::test {
namespace {

constexpr std::uint64_t long_steps = 20'000;

struct LongLogs : Players {
  static std::string game(const std::string& name) {
    return cat(name, " steps=", long_steps, " at=18000 count=counted");
  }

  // The command of a game that has no debug information.
  [[nodiscard]] std::string untraceable(const std::string& name) const {
    must("strip -o untraceable $(command -v bugs)");
    return "./untraceable " + game(name);
  }

  // The steps that the games have run since the last call, in replays of the log.
  [[nodiscard]] double replays() const {
    std::uint64_t steps = 0;
    for (const std::string& line : lines_of(must("cat counted && rm counted"))) steps += std::stoull(line);
    return static_cast<double>(steps) / long_steps;
  }
};

}  // namespace

TEST_CASE_METHOD(LongLogs, "why takes at most three replays of a long log, with the reference and the page") {
  const auto [name, cause] =
      GENERATE(table<std::string, std::string>({{"preview_rolls", "changed-between-steps"},
                                                {"seen_by_camera exact=1", "outside-state"},
                                                {"unset_damage found=5", "uninitialized-memory"},
                                                {"open_menu", ""}}));
  INFO(name);
  play(game(name));
  const Json result = why(game(name), "diverged", cat("--html why.html --reference 'bugs ", game(name), "'"));
  CHECK(result.at("step") == 18000);
  CHECK(untraced_causes(result) == (cause.empty() ? Strings() : Strings{cause}));
  const double spent = replays();
  CHECK((spent > 0.9 && spent <= 3));
  CHECK_HAS(read_text(*this / "why.html"), "recovered from its hash");
  CHECK_HAS(read_text(*this / "why.html"), "<svg");
}

TEST_CASE_METHOD(LongLogs,
                 "why takes at most three replays in a game that cannot load, unless a condition matters") {
  const auto [name, reference, cause] = GENERATE(
      table<std::string, std::string, std::string>({{"preview_rolls", "", "changed-between-steps"},
                                                    {"open_menu", "", ""},
                                                    {"open_menu", "open_menu", ""},
                                                    {"new_rule damage=6", "new_rule damage=6", "build"}}));
  INFO(name << " beside " << reference);
  play(game(name));
  const Json result = why(game(name + " loads=0 damage=0"), "diverged",
                          reference.empty() ? "" : cat("--reference 'bugs ", game(reference), " loads=0'"));
  CHECK(untraced_causes(result) == (cause.empty() ? Strings() : Strings{cause}));
  CHECK(replays() <= 3);
  if (!cause.empty() || !can_trace()) return;
  CHECK(result.at("lines")[0].at("confirmed") == true);
  CHECK(result.at("not_tried").at("entropy") == "a cause was found first");
}

TEST_CASE_METHOD(LongLogs,
                 "a game that cannot load has its conditions varied if the trace explains nothing") {
  play(game("open_menu"));
  const Json result =
      verdict(cat("why --game '", untraceable("open_menu loads=0"), "' a.steplog"), "diverged");
  CHECK(replays() <= 3);
  CHECK_HAS(result.at("not_tried").at("entropy").dump(), "only varied together");
  CHECK_HAS(result.at("not_tried").at("process-state").dump(), "another long replay");
  if (can_trace()) CHECK_HAS(result.at("not_tried").at("locale").dump(), "another long replay");
}

TEST_CASE_METHOD(LongLogs,
                 "in a game that cannot load, a cause that is found after the trace gets its line") {
  if (!can_trace()) return;
  play(game("unset_pointer"));
  const Json result = why(game("unset_pointer loads=0"), "crashed");
  CHECK(result.at("causes") == Json{"uninitialized-memory"});
  CHECK(result.at("lines")[0].at("function") == "colony::unset_number");
  CHECK_LACKS(result.value("notes", Json::array()).dump(), "no line was found");
}

TEST_CASE_METHOD(LongLogs,
                 "in a game that cannot load, a file that differs is blamed only if the game uses it") {
  must("mkdir player; echo damage 2 > rules.txt; echo damage 6 > player/rules.txt");
  for (const std::string name : {"open_menu", "named_rule"}) {
    play(game(name));
    CHECK(untraced_causes(why(game(name + " loads=0"))) ==
          (name == "named_rule" ? Strings{"files"} : Strings()));
  }
}

TEST_CASE_METHOD(LongLogs,
                 "a game that cannot load has its locale varied if the player's may have been another") {
  play(game("open_menu"), "LANG=tr_TR");
  CHECK_HAS(why(game("open_menu loads=0")).at("not_tried").at("locale").dump(), "only varied together");
}

TEST_CASE_METHOD(LongLogs, "a game that cannot load is also given the player's language") {
  play(game("language"), "LANG=tr_TR");
  CHECK(why(game("language loads=0"), "diverged", cat("--reference 'bugs ", game("language loads=0"), "'"))
            .at("causes") == Json{"environment"});
}

TEST_CASE_METHOD(LongLogs, "a game that cannot load is given a comma locale if the player had one") {
  write_comma_locale(path());
  play(game("parsed_damage"), "env -u LC_ALL LOCPATH=$PWD/.. LANG=C LC_NUMERIC=comma");
  const std::string own = game("parsed_damage loads=0");
  CHECK(why(own, "diverged", cat("--reference 'bugs ", own, "'")).at("causes") == Json{"locale"});
}

TEST_CASE_METHOD(LongLogs, "why does not claim to have varied a game that goes past the probe") {
  play(game("open_menu"));
  const Json result = verdict(
      cat("why --game 'env -u LD_PRELOAD ", untraceable("open_menu loads=0"), "' a.steplog"), "diverged");
  CHECK_HAS(result.at("not_tried").at("entropy").dump(), "cannot be preloaded");
}

TEST_CASE_METHOD(LongLogs,
                 "minimize takes at most three replays for a command that fails on the last steps") {
  must(R"(printf '{"input":{"move":%s},"repeat":%s}\n' 1 19990 7 1 1 9 > script)");
  must("steplog record --game 'bugs colony' --inputs script -o a.steplog");
  must(R"(echo '! steplog dump "$1" | grep -q "move: 7"' > judge)");
  must(cat("steplog minimize --game 'bugs ", game("colony"),
           "' --command 'sh judge' a.steplog -o small.steplog"));
  CHECK(replays() <= 3);
  CHECK(run("steplog info --json small.steplog").json().at("steps") == 1);

  // This one fails on the last steps only because they begin with a saved state.
  must(R"(echo 'steplog verify --game "bugs colony loads=0" "$1"' > judge)");
  CHECK_HAS(run("steplog minimize --game 'bugs colony' --command 'sh judge' a.steplog -o none.steplog").err,
            "it does not fail");
}

TEST_CASE_METHOD(LongLogs, "for a game that cannot load, the conditions are halved until one is left") {
  play(game("unset_damage found=5"));
  CHECK(verdict(cat("why --game '", untraceable("unset_damage loads=0"), "' a.steplog"), "diverged")
            .at("causes") == Json{"uninitialized-memory"});
  CHECK(replays() <= 16);
}

TEST_CASE_METHOD(LongLogs, "in a game that cannot load, a trace that finds the cause saves the experiments") {
  if (!can_trace()) return;
  play(game("unset_damage found=5"));
  CHECK(why(game("unset_damage loads=0")).at("causes") == Json{"uninitialized-memory"});
  CHECK(replays() <= 2);
}

TEST_CASE_METHOD(LongLogs,
                 "verify takes little more than one replay for a reference's values and for the page") {
  play(game("new_rule damage=6"));
  const Json result = verdict(cat("verify --game 'bugs ", game("new_rule"), "' --reference 'bugs ",
                                  game("new_rule damage=6"), "' --html r.html a.steplog"),
                              "diverged");
  CHECK(result.at("fields")[0].at("expected") == 94);
  CHECK(result.at("plots")[0].at("runs").size() == 2);
  CHECK(replays() < 1.5);
}

TEST_CASE_METHOD(LongLogs, "check takes at most eight replays of a long log that is clean") {
  play(game("colony"));
  CHECK(verdict(cat("check --game 'bugs ", game("colony"), "' a.steplog"), "match").at("ruled_out").size() >=
        10);
  const double spent = replays();
  CHECK((spent > 5 && spent <= 8));
}

TEST_CASE_METHOD(LongLogs, "check finds a late cause in a long log, whether or not a plain replay fails") {
  const auto [settings, most] = GENERATE(table<std::string, double>({{"", 12}, {" found=5", 2}}));
  play(game("unset_damage") + settings);
  const Json result =
      verdict(cat("check --game 'bugs ", game("unset_damage"), "' a.steplog"), "nondeterministic");
  CHECK(result.at("causes") == Json{"uninitialized-memory"});
  CHECK(result.at("step") == 18000);
  CHECK(replays() <= most);
  CHECK_HAS(must(result.at("next").get<std::string>() + " --debugger 'gdb -nx -batch -ex continue'"),
            "Old value = 100\nNew value = 95");
}

TEST_CASE("the causes of a short log are found in a long one too") {
  const auto [game, cause] =
      GENERATE(table<std::string, std::string>({{"pointer_set", "address-order"},
                                                {"static_ids", "process-state"},
                                                {"seen_in_draw", "draw-changes-state"},
                                                {"fade_in_render", "draw-changes-state"},
                                                {"recomputed_cache", "unsaved-state"},
                                                {"split_by_cores", "thread-order"},
                                                {"parsed_tuning", "locale"},
                                                {"libc_rand", "entropy"},
                                                {"weekend_bonus", "wall-clock"},
                                                {"pid_seed", "unknown"}}));
  INFO(game);
  const Shell shell;
  shell.must(cat("steplog record --game 'bugs ", game, "' --random --steps 2100 -o a.steplog"));
  CHECK(shell.verdict(cat("check --game 'bugs ", game, "' a.steplog"), "nondeterministic").at("causes") ==
        Json::array({cause}));
}

TEST_CASE_METHOD(LongLogs, "minimize takes at most three replays, and still gets back to the first step") {
  must(R"(printf '{"input":{"move":%s},"repeat":%s}\n' 1 5000 9 1 1 13000 8 1 1 1998 > script)");
  REQUIRE(run("steplog record --game 'bugs two_moves' --inputs script -o a.steplog").code == 1);
  const Json crash = why(game("two_moves"), "crashed");
  if (CrashTracer::is_available()) CHECK_FALSE(crash.at("process").at("stack").empty());
  CHECK(replays() < 1.1);
  must(cat("steplog minimize --game 'bugs ", game("two_moves"), "' a.steplog -o small.steplog"));
  CHECK(replays() <= 3 * 18002.0 / long_steps);
  const Json info = run("steplog info --json small.steplog").json();
  CHECK(info.at("first_step") == 0);
  CHECK(info.at("steps") == 1);
  verdict("verify --game 'bugs two_moves' small.steplog", "crashed");
}

TEST_CASE_METHOD(Players, "why gives what it knows when its budget ends, or when it is interrupted") {
  play("open_menu");
  const std::string command = "steplog why --game 'bugs open_menu slow=5' a.steplog --json";
  const Ran cut = run(command + " --budget 2");
  CHECK(cut.code == 1);
  CHECK(cut.result().at("fields")[0].at("expected") == 93);
  CHECK(cut.result().at("not_tried").at("unsaved-state") == "the budget ran out");
  CHECK_HAS(cut.err, "first observed difference at step 83");

  const Ran stopped =
      run(cat("mkfifo said; ", command, " 2> said & grep -q varying said; kill -TERM $!; wait $!"));
  CHECK(stopped.code > 128);
  CHECK(stopped.result().at("not_tried").at("unsaved-state") == "it was interrupted");

  const Json nothing = why("open_menu slow=100", "error", "--budget 1");
  CHECK_HAS(nothing.at("message").dump(), "the budget ran out during the first replay");
}

TEST_CASE("the debug command that check prints brings its finding about") {
  const auto [game, seen] =
      GENERATE(table<std::string, std::string>({{"unsaved_fuse", "exited with code 01"},
                                                {"static_ids", "exited with code 01"},
                                                {"sparks_in_draw", "exited with code 01"},
                                                {"fade_in_render", "New value = 9\n"},
                                                {"unset_local", "New value = 415\n"}}));
  const Shell shell;
  shell.must(cat("steplog record --game 'bugs ", game, "' --random --steps 300 -o a.steplog"));
  const std::string next =
      shell.verdict(cat("check --game 'bugs ", game, "' a.steplog"), "nondeterministic").at("next");
  const std::string debugger = " --debugger 'gdb -nx -batch -ex continue -ex delete -ex continue'";
  INFO(next);
  CHECK_HAS(shell.run(next + debugger).out, seen);
  CHECK_LACKS(shell.run(next.substr(0, next.find(" --under")) + debugger).out, seen);
}

}  // namespace steplog::test
