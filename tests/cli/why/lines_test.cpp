// The variable and the line, from one log and one build. The games are those of tests/bugs/lines.cpp.

#include "support/lines.hpp"
#include "support/players.hpp"

namespace steplog::test {
namespace {

std::string text_at(const Json& json, const char* key) { return json.at(key).get<std::string>(); }

}  // namespace

TEST_CASE_METHOD(Players, "why names a variable outside the state, with its value and its lines") {
  if (!can_trace()) return;
  struct Case {
    std::string game, variable, proof;
  };
  const Case bug =
      GENERATE(Case{"menu", "Interface::is_menu_open", "with true in place of false, and 3 switches"},
               Case{"zoom", "OverheadCamera::zoom", " in place of 1.0, the rest of the log matches"},
               Case{"sensitivity", "settings.sensitivity", "with 1.37 in place of 1.0, the rest"},
               Case{"gore", "settings.gore", "with plenty in place of some, the rest"},
               Case{"long_step", "settings.volume", "with 30 in place of 100, the rest"},
               Case{"odd_instructions", "settings.volume", "with 30 in place of 100, the rest"});
  play(bug.game);
  const Json result = why(bug.game);
  const Json line = blamed(result, "read", bug.game);
  REQUIRE(result.at("causes") == Json{"outside-state"});
  const Json& finding = result.at("findings")[0];
  CHECK(text_at(finding, "evidence").starts_with("step 83 reads "));
  CHECK(text_at(finding, "evidence").ends_with(bug.variable + ", which is not in the state"));
  CHECK_HAS(text_at(finding, "proof"), bug.proof);
  CHECK(finding.at("reproduces_log") == true);
  CHECK(line == result.at("lines")[0]);
  CHECK(line.at("confirmed") == true);
  CHECK_HAS(line.at("stack").dump(), "colony.cpp");
}

TEST_CASE_METHOD(Players, "why names the line that set a variable, or one that may have") {
  if (!can_trace()) return;
  play("zoom");
  CHECK(blamed(why("zoom"), "set", "zoom").at("confirmed") == true);
  play("menu");
  const Json result = why("menu");
  CHECK(blamed(result, "may be set", "menu").at("confirmed") == false);
  blamed(result, "leads", "menu");
}

TEST_CASE_METHOD(Players, "the search works with few hashes, with no fingerprints, and late in a log") {
  if (!can_trace()) return;
  const auto [game, setup] =
      GENERATE(std::pair{"gore hash_every=8", ""}, std::pair{"gore", "STEPLOG_DETAIL=hash"},
               std::pair{"gore at=9000 steps=14000", ""}, std::pair{"gore loads=0", ""});
  play(game, setup);
  const Json result = why(game);
  const std::string evidence = text_at(blamed(result, "read", "gore"), "evidence");
  CHECK_HAS(evidence, std::string_view(game).ends_with("14000") ? "so do the next 3600 steps"
                                                                : "the rest of the log matches");
}

TEST_CASE_METHOD(Players, "when the start differs, the set-up is searched") {
  if (!can_trace()) return;
  play("title_frames");
  const Json result = why("title_frames", "start-differs");
  CHECK_HAS(text_at(blamed(result, "read", "title_frames"), "evidence"), "with 4711 in place of 0");
  CHECK(text_at(result.at("findings")[0], "evidence").starts_with("the set-up reads "));
  CHECK_HAS(must(text_at(result.at("lines")[0], "debug") + " --debugger 'gdb -nx -batch'"),
            "// read: title_frames");
}

TEST_CASE_METHOD(Players, "a write between steps gets its line, even if the log has no note of it") {
  if (!can_trace()) return;
  const std::string settings = GENERATE("", " notes=0", " hash_every=10");
  play("free_lunch" + settings);
  const Json result = why("free_lunch");
  CHECK(result.at("causes")[0] == "changed-between-steps");
  CHECK(blamed(result, "written", "free_lunch") == result.at("lines")[0]);

  play("replay_lunch");
  blamed(why("replay_lunch"), "written", "replay_lunch");
}

TEST_CASE_METHOD(Players, "with no hit, the values that the fields depend on are only hints") {
  if (!can_trace()) return;
  play("secret_seed");
  const Json result = why("secret_seed");
  CHECK(result.at("causes").empty());
  CHECK(blamed(result, "read", "secret_seed").at("confirmed") == false);
  CHECK_HAS(result.at("hints").dump(), "depend on what is not in the state: colony::settings.seed");
  CHECK_LACKS(result.at("ruled_out").dump(), "outside-state");
  CHECK_LACKS(result.at("not_tried").dump(), "a cause was found first");
}

TEST_CASE_METHOD(Players, "a variable that the game copies into its state is not called outside it") {
  if (!can_trace()) return;
  play("mirrored more=1");
  const Json result = why("mirrored");
  CHECK(result.at("causes").empty());
  CHECK_LACKS(result.dump(), "title_frames,");
}

TEST_CASE_METHOD(Players, "a state in Lua's tables gets the lines of what its script calls") {
  if (!can_trace()) return;
  if (!has_lua) return skip_test("this needs Lua");
  must("STEPLOG_TEST_TOLL=1 steplog record --game 'bugs scripted_toll' --steps 60 -o a.steplog");
  CHECK_HAS(text_at(blamed(why("scripted_toll"), "read", "scripted_toll", "scripted.cpp"), "evidence"),
            "toll, which is not in the state; with 7 in place of 2");

  must("TZ=XXX-9 steplog record --game 'bugs scripted_zone' --steps 60 --force -o a.steplog");
  const Json result = run("TZ=UTC steplog why --json --game 'bugs scripted_zone' a.steplog").result();
  CHECK(result.at("causes") == Json{"environment"});
  blamed(result, "parts", "scripted_zone", "scripted.cpp");
}

TEST_CASE_METHOD(Players, "unset and invalid memory get their lines") {
  if (!can_trace()) return;
  struct Case {
    std::string game, cause, words;
    Strings parts;
  };
  const Case bug =
      GENERATE(Case{"unset_target", "uninitialized-memory", "reads best, which was never set", {"declared"}},
               Case{"unset_member",
                    "uninitialized-memory",
                    "Wagon::toll, which was never set",
                    {"declared", "allocated"}},
               Case{"past_list", "invalid-memory", "prices[5], which lies past the end of a list of 4", {}},
               Case{"freed_wagon", "invalid-memory", "Wagon::load, which was freed", {"freed"}});
  play(bug.game);
  const Json result = why(bug.game);
  CHECK_HAS(text_at(blamed(result, "read", bug.game), "evidence"), bug.words);
  CHECK(result.at("causes")[0] == bug.cause);
  for (const std::string& part : bug.parts) blamed(result, part, bug.game);
}

TEST_CASE_METHOD(Players, "of Valgrind's errors, only one that bears on the fields is reported") {
  if (!can_trace()) return;
  if (run("command -v valgrind").code != 0) return skip_test("this needs Valgrind");
  play("past_block");
  const Json result = why("past_block");
  CHECK(blamed(result, "read", "past_block") == result.at("lines")[0]);
  CHECK_HAS(text_at(result.at("lines")[0], "evidence"), "reads 4 bytes after a block of size 16");
  blamed(result, "allocated", "past_block");
  CHECK(result.at("causes")[0] == "invalid-memory");

  // Without it, the line is still known, but not that it is past the end.
  const Json without = run("PATH=$(dirname $(command -v steplog)):$(dirname $(command -v bugs)) steplog why "
                           "--json --game 'bugs past_block' a.steplog")
                           .result();
  blamed(without, "read", "past_block");
  CHECK(without.at("causes")[0] == "uninitialized-memory");
  CHECK_HAS(without.at("hints").dump(), "Valgrind has not looked for bad reads, because it is not installed");
}

TEST_CASE_METHOD(Players, "a race gets both its lines") {
  if (!can_trace()) return;
  if (run("command -v valgrind").code != 0) return skip_test("this needs Valgrind");
  play("census");
  const Json result = run("steplog why --json --game 'bugs census' a.steplog").result();
  CHECK(result.at("causes")[0] == "thread-order");
  CHECK(blamed(result, "read", "census").at("confirmed") == false);
  blamed(result, "written", "census");
}

TEST_CASE_METHOD(Players, "a comparison of pointers is where two runs part") {
  if (!can_trace()) return;
  play("prizes");
  const Json result = why("prizes");
  CHECK(result.at("causes")[0] == "address-order");
  CHECK(blamed(result, "parts", "prizes") == result.at("lines")[0]);
}

TEST_CASE_METHOD(Players, "a sort is a hint only if the player had another library") {
  if (!can_trace()) return;
  play("sorted_ties order=77");
  CHECK_LACKS(why("sorted_ties").dump(), "std::sort,");
  edit_header([](Header& header) { header.build["standard_library"] = "another 1"; });
  const Json result = why("sorted_ties");
  CHECK(result.at("causes").empty());
  CHECK_HAS(text_at(blamed(result, "may be", "sorted_ties"), "evidence"),
            "calls std::sort, and each library orders equal elements");
}

TEST_CASE_METHOD(Players, "the text and the page show the source, and debug stops at the line") {
  if (!can_trace()) return;
  play("menu");
  const Json line = blamed(why("menu"), "read", "menu");
  const std::string place = cat("lines.cpp:", line.at("line").get<int>());
  const Ran ran = run("steplog why --game 'bugs menu' --html why.html a.steplog");
  CHECK_HAS(ran.out, cat("    read at   ", place, ", in "));
  CHECK_HAS(ran.out, cat("> ", line.at("line").get<int>(), " | "));
  CHECK_HAS(ran.out, "if (interface->is_menu_open) return;");
  CHECK_HAS(read_text(*this / "why.html"), "if (interface-&#62;is_menu_open) return;");
  REQUIRE(line.at("source").size() == 7);
  CHECK(line.at("source")[3].at("line") == line.at("line"));

  const std::string said =
      must(text_at(line, "debug") + " --debugger \"gdb -nx -batch -ex 'print run.step'\"");
  CHECK_HAS(said, "// read: menu");
  CHECK_HAS(said, "$1 = 83");
  CHECK_HAS(run("steplog debug --game 'bugs menu' a.steplog --line lines.cpp").err,
            "--line takes a file and a line");
}

}  // namespace steplog::test
