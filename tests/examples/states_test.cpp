#include "support/shell.hpp"

namespace steplog::test {
namespace {

std::string under_gdb(const Shell& shell, const std::string& arguments) {
  return shell.must("steplog debug --debugger 'gdb -nx -batch -ex continue' " + arguments);
}

}  // namespace

TEST_CASE(
    "EnTT, glm and Lua: one early death reads as one entity removed, and the script's fields have names") {
  if (!std::filesystem::exists(program("example_entt_lua")))
    return skip_test("EnTT, glm or Lua is missing; see tools/setup examples");
  const Strings glue = lines_of(read_text(source_path("tools/examples/entt_lua/main.cpp")));
  CHECK(std::count_if(glue.begin(), glue.end(), [](const std::string& line) {
          return !line.empty() && !line.starts_with("//");
        }) <= 15);
  CHECK_LACKS(read_text(source_path("tools/examples/entt_lua/world.cpp")), "steplog");

  const Shell shell;
  shell.must("steplog record --game example_entt_lua --random --seed 2 --steps 900 -o a.steplog");
  const Json death = shell.verdict(
      "verify --game 'env SLAYER_BUG=fade example_entt_lua' --reference example_entt_lua a.steplog",
      "diverged");
  CHECK(paths_of(death) == Strings{"entities[#5]", "Transform[#5]", "Health[#5]", "Monster[#5]"});
  for (const Json& field : death.at("fields"))
    CHECK_HAS(field.at("summary").get<std::string>(), "#5 was removed");
  CHECK(paths_of(shell.verdict("verify --game 'env SLAYER_BUG=quest example_entt_lua' a.steplog",
                               "diverged")) == Strings{"G.quests.slayer.have"});

  shell.must("steplog trim a.steplog --from 500 --game example_entt_lua -o late.steplog");
  CHECK(shell.verdict("verify --game example_entt_lua late.steplog", "match").at("steps_checked") == 400);
  CHECK_HAS(
      shell.must(
          "steplog plot --game example_entt_lua a.steplog --field 'Health[#0].hp' --field G.steps --csv"),
      "\n9,100,10\n");
  const std::string watched = under_gdb(shell, "--game example_entt_lua a.steplog --step 20 --field G.steps");
  CHECK_HAS(watched, "Old value = 20\nNew value = 21");
  CHECK_HAS(
      under_gdb(shell, "--game example_entt_lua a.steplog --step 20 --field 'Monster[#2].steps_to_live'"),
      "New value");
}

TEST_CASE(
    "a C game with linked thinkers: a wrong pointer is named, watched and plotted, and the ring is loaded") {
  const Shell shell;
  shell.must("STEPLOG_RECORD=a.steplog example_thinkers");
  CHECK(paths_of(shell.verdict("verify --game 'example_thinkers --bug' a.steplog", "diverged")).back() ==
        "thinkers[].target");
  const Json bug = shell.verdict(
      "verify --game 'example_thinkers --bug' --reference example_thinkers a.steplog", "diverged");
  const Json& field = bug.at("fields").back();
  CHECK(field.at("path") == "thinkers[13].target");
  CHECK(field.at("expected").get<std::string>().starts_with("thinkers["));
  CHECK(field.at("actual").is_null());
  // That step also removes an earlier thinker, and the debugger stops before it.
  const std::string watched =
      under_gdb(shell, "--game 'example_thinkers --bug' --reference example_thinkers a.steplog");
  CHECK_HAS(watched, "watching thinkers[14].target");
  CHECK_LACKS(watched, "watching thinkers[13].target");
  const std::string typed =
      under_gdb(shell, cat("--game 'example_thinkers --bug' a.steplog --field 'thinkers[13].target' --step ",
                           bug.at("step").get<int>()));
  CHECK_HAS(typed, "watching thinkers[13].target");
  CHECK_HAS(typed, "watching thinkers[14].target");
  CHECK_HAS(typed, "New value = (void *) 0x0");

  shell.must("steplog trim a.steplog --from 400 --game example_thinkers -o late.steplog");
  CHECK(shell.verdict("verify --game example_thinkers late.steplog", "match").at("steps_checked") == 200);
  CHECK_HAS(shell.must("steplog dump late.steplog --state 450 --game example_thinkers"),
            "thinkers[0].kind = player");
  CHECK_HAS(shell.must("steplog plot --game example_thinkers a.steplog --field 'thinkers[1].target' --field "
                       "'thinkers[1].kind' --csv"),
            "\n28,0,2\n29,0,1\n");
  shell.verdict("check --game example_thinkers a.steplog", "match");
}

}  // namespace steplog::test
