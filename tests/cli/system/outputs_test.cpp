// Nothing is deleted, replaced or stripped unless that was asked for.

#include "support/shell.hpp"

namespace steplog::test {

TEST_CASE("of two record commands for one new path, the slower leaves the other's log alone") {
  const Shell shell;
  write_text(shell / "slow.sh", "touch started; until [ -e go ]; do sleep 0.01; done; exec toy");
  const Ran ran = shell.run(R"sh(steplog record --game 'sh slow.sh' --steps 10 -o a.steplog & slow=$!
    until [ -e started ]; do sleep 0.01; done
    steplog record --game toy --steps 77 -o a.steplog >/dev/null; touch go; wait $slow)sh");
  CHECK(ran.code == 2);
  CHECK_HAS(ran.all(), "a.steplog: already exists");
  CHECK(shell.verdict("verify --game toy a.steplog", "match").at("steps_checked") == 77);
  CHECK(shell.files() == Strings{"a.steplog", "go", "slow.sh", "started"});
}

TEST_CASE("record --force keeps the old log if the game finishes no step") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 50 -o a.steplog && cp a.steplog before");
  const Ran ran = shell.run("steplog record --game 'toy abort=0' --steps 50 -o a.steplog --force");
  CHECK(ran.code == 1);
  CHECK_HAS(ran.out, "the old log was not replaced");
  shell.must("cmp a.steplog before");
}

TEST_CASE("rerecord and minimize keep watched fields, and a replaced log keeps its permissions") {
  const Shell shell;
  shell.must(
      "steplog record --game toy --random --steps 50 --watch score -o a.steplog && chmod 600 a.steplog");
  const std::string scores = shell.must("steplog plot a.steplog --field score --csv");
  shell.must("umask 022; steplog rerecord --game 'toy wound=3' a.steplog");
  CHECK(shell.must("steplog plot a.steplog --field score --csv") == scores);
  CHECK(shell.must("stat -c %a a.steplog") == "600\n");
  shell.must("steplog minimize --game 'toy wound=3 abort=9' a.steplog -o small.steplog");
  CHECK_HAS(shell.must("steplog plot small.steplog --field score --csv"), "\n8,0");
}

TEST_CASE("a report replaces no input, no program and no other report") {
  const Shell shell;
  write_text(shell / "game", "#!/bin/sh\nexec toy\n");
  shell.must(
      "chmod +x game && steplog record --game toy --steps 9 -o a.steplog && steplog verify --game toy "
      "a.steplog --json > a.json");
  const std::string before = shell.must("cat game a.json");
  const Ran ran = shell.run(
      cat("steplog ", GENERATE("report a.json --html ./a.json", "verify --game ./game a.steplog --junit game",
                               "verify --game toy a.steplog --junit r --html ./r")));
  CHECK(ran.code == 2);
  CHECK(shell.must("cat game a.json") == before);
  CHECK(shell.files() == Strings{"a.json", "a.steplog", "game"});
}

}  // namespace steplog::test
