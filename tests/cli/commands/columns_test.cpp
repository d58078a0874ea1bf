// `plot` and `drive` with a column, an id or an input for a path.

#include "support/shell.hpp"

namespace steplog::test {

TEST_CASE("plot takes a column, from a replay or from a full log") {
  const Shell shell;
  shell.must("steplog record --game 'toy insert=3 wound=1' --steps 5 --detail full -o a");
  const std::string game = GENERATE("", " --game 'toy insert=3 wound=1'");
  const Strings rows = lines_of(shell.must("steplog plot a --csv --field score 'units[].hp'" + game));
  REQUIRE(rows.size() == 6);
  CHECK(rows[0].starts_with(R"(step,"score","units[0].hp","units[1].hp",)"));
  CHECK(rows[0].ends_with(R"("units[40].hp")"));
  CHECK_HAS(rows[2], ",40,39,40,");
  CHECK(rows[3].ends_with(",40,"));  // The last element is not there yet.
  CHECK(rows[4].starts_with("3,0,40,40,40,40,40,40,40,40,40,7,40,"));

  const std::string picture = shell.must("steplog plot a --field 'units[].hp'" + game);
  for (const char* name : {"lowest units[].hp", "mean units[].hp", "highest units[].hp"})
    CHECK_HAS(picture, name);
  CHECK_HAS(shell.run("steplog plot a --field 'units[].mana'" + game).err, "'units[].mana' is no number");
}

TEST_CASE("plot draws a few elements apart, follows an id, and refuses a table that is too wide") {
  const Shell shell;
  shell.must("example_rollback --a a --b b --steps 20");
  const std::string picture = shell.must("steplog plot a --game example_rollback --field 'fighters[].x'");
  CHECK_HAS(picture, "fighters[0].x");
  CHECK_HAS(picture, "fighters[1].x");

  shell.must("steplog record --game horde --steps 3 -o h");
  CHECK(shell.must("steplog plot h --game horde --csv --field 'zombies[#2].hp'") ==
        "step,\"zombies[#2].hp\"\n0,40\n1,40\n2,\n");
  CHECK(shell.must("steplog plot h --game horde --csv --to 0 --field 'loot[]'") ==
        "step,\"loot[5]\",\"loot[5]#2\"\n0,1,2\n");
  CHECK_HAS(shell.run("steplog plot h --field input.psuh").err, "the inputs are in: steplog dump h");
  CHECK_HAS(shell.run("steplog plot h --game horde --csv --field 'zombies[].hp'").err,
            "more than 8000 elements");
}

TEST_CASE("plot takes inputs with no game, and says whether a key is down") {
  const Shell shell;
  write_text(shell / "script", R"({"input": {"keys": {"down": ["d"]}, "mouse": {"x": 3.5}}}
    {"input": {"keys": {"down": ["a"]}, "gamepads": [{"left_x": 0.5}]}})");
  shell.must("steplog record --game arena --inputs script -o a");
  CHECK(lines_of(shell.must(
            "steplog plot a --csv --field input.mouse.x input.keys.down.d 'input.gamepads[].left_x'")) ==
        Strings{R"(step,"input.mouse.x","input.keys.down.d","input.gamepads[0].left_x")", "0,3.5,1,",
                "1,0.0,0,0.5"});
}

TEST_CASE("drive answers for a column, an id and the last input") {
  const Shell shell;
  write_text(shell / "commands", R"({"cmd": "state", "path": "input.push"}
    {"cmd": "state", "path": "shouts[]"}
    {"cmd": "step", "input": {"push": 2, "shout": "ho"}}
    {"cmd": "step", "input": {"push": -1}}
    {"cmd": "state", "path": "zombies[].id"}
    {"cmd": "state", "path": "zombies[#5].kind"}
    {"cmd": "state", "path": "input.push"}
    {"cmd": "seek", "index": 1}
    {"cmd": "state", "path": "input"}
    {"cmd": "state", "path": "zombies[].mana"})");
  std::vector<Json> answers;
  for (const std::string& line : lines_of(shell.must("steplog drive --game horde < commands")))
    answers.push_back(Json::parse(line));
  REQUIRE(answers.size() == 10);
  CHECK(answers[0].at("error") == "there is no input before the first step");
  CHECK(answers[1].at("state") == Json::array());
  CHECK(answers[4].at("state").size() == 10000);
  CHECK(answers[4].at("state")[0] == 2);
  CHECK(answers[4].at("paths")[0] == "zombies[#2].id");
  CHECK(answers[5].at("state") == 1);
  CHECK(answers[6].at("state") == -1);
  CHECK(answers[8].at("state") == Json{{"push", 2}, {"shout", "ho"}});
  CHECK(answers[9].at("error") == "the state has no field 'zombies[].mana'");
}

}  // namespace steplog::test
