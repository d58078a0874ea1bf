#include "support/shell.hpp"

namespace steplog::test {

TEST_CASE("every command has help with examples, and bad usage exits with 2") {
  const Shell shell;
  const Strings help = lines_of(shell.must("steplog --help"));
  auto line = std::find_if(help.begin(), help.end(), [](const std::string& text) {
    return text == "Subcommands:" || text == "SUBCOMMANDS:";
  });
  REQUIRE(line != help.end());
  int verbs = 0;
  for (++line; line != help.end() && !line->empty(); ++line) {
    if ((*line)[2] == ' ') continue;
    const std::string verb = line->substr(2, line->find(' ', 2) - 2);
    CHECK_HAS(shell.must(cat("steplog ", verb, " --help")), cat("steplog ", verb, ' '));
    CHECK_HAS(read_text(source_path("docs/cli.md")), cat("`", verb, ' '));
    CHECK(shell.run("steplog " + verb).code == 2);
    ++verbs;
  }
  CHECK(verbs >= 7);
  CHECK(shell.must("steplog --version").starts_with("steplog 2."));
  CHECK(shell.run("steplog").code == 2);
  CHECK(shell.run("steplog frobnicate").code == 2);
}

TEST_CASE("paths may hold spaces and any script's letters") {
  const Shell shell;
  shell.must("mkdir 'мои игры' && cp \"$(command -v toy)\" 'мои игры/my game' && echo '{}' > '入力 1.jsonl'");
  shell.must(
      "steplog record --game 'мои игры/my game' --inputs '入力 1.jsonl' -o 'мои игры/[記録,1].steplog'");
  CHECK(shell.verdict("verify --game 'мои игры/my game' 'мои игры'", "match").at("recording") ==
        "мои игры/[記録,1].steplog");
  shell.must("cd 'мои игры' && LC_ALL=C steplog verify --game 'my game' '[記録,1].steplog'");
}

TEST_CASE("color and the progress bar show on a terminal only") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 40 -o a.steplog");
  const std::string slow = "steplog verify --game 'toy sleep_ms=20' a.steplog";
  CHECK_LACKS(shell.run(slow).all(), "\x1b");
  const std::string shown =
      shell.must(cat("unset NO_COLOR; TERM=xterm script -qec \"", slow, "\" /dev/null"));
  CHECK_HAS(shown, "\x1b[1;32mmatch");
  CHECK_HAS(shown, "\rverifying [#");
  CHECK_LACKS(shell.must("NO_COLOR=1 TERM=xterm script -qec 'steplog diff a.steplog a.steplog' /dev/null"),
              "\x1b");
}

TEST_CASE("text from a recording stays text") {
  const Shell shell;
  shell.must(
      R"sh(steplog record --game toy --steps 5 --tag "$(printf 'a\033[2J=\302\233\377\nb')" -o a.steplog)sh");
  CHECK_HAS(shell.must("steplog info a.steplog"), R"(a\x1b[2J: \x9b\xff\x0ab)");
  CHECK(Json::parse(shell.must("steplog info a.steplog --json")).at("tags").contains("a\x1b[2J"));
}

TEST_CASE("arena replays, and its planted bug is caught down to the values") {
  const Shell shell;
  shell.must("steplog record --game arena --random --steps 3600 --seed 7 -o a.steplog");
  shell.verdict("verify --game arena a.steplog", "match");
  CHECK(
      Json::parse(shell.must("steplog dump a.steplog --state 60 --game arena --json")).at("enemies").size() >
      100);
  const Json result = shell.verdict("verify --game 'arena --bug' --reference arena a.steplog", "diverged");
  CHECK_HAS(paths_of(result).at(0), "].velocity.");
  CHECK(result.at("fields")[0].at("ulps") < 10);
}

}  // namespace steplog::test
