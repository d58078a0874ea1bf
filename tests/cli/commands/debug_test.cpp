#include "support/shell.hpp"

namespace steplog::test {

TEST_CASE("debug stops gdb just before the diverging step, watching the field that differs") {
  const Shell shell;
  shell.must("steplog record --game toy --random --steps 100 -o a.steplog");
  const std::string how = GENERATE("", "--reference toy", "--step 40 --field 'units[17].hp'");
  const std::string said = shell.must(
      "steplog debug --game 'toy wound=40' a.steplog --debugger 'gdb -nx -batch -ex continue' " + how);
  CHECK_HAS(said, "stopped just before step 40");
  CHECK_HAS(said, "watching units[17].hp");
  CHECK_HAS(said, "Old value = 40\nNew value = 39");
}

TEST_CASE("debug stops before a fatal step, and refuses a run in which nothing goes wrong") {
  const Shell shell;
  shell.must("steplog record --game toy --random --steps 100 -o a.steplog");
  const std::string said = shell.must(
      "printf 'continue\\nquit\\n' | steplog debug --game 'toy abort=70' a.steplog --debugger 'gdb -nx' "
      "2>&1");
  CHECK_HAS(said, "stopped just before step 70");
  CHECK(said.find("stopped just before") < said.find("the reactor melted"));
  CHECK_HAS(shell.run("steplog debug --game toy a.steplog").err, "choose one with --step");
  CHECK_HAS(shell.run("steplog debug --game toy a.steplog --step 100").err, "has no step 100");
}

TEST_CASE("git bisect run finds the commit that broke a recording, past one that does not build") {
  const Shell shell;
  shell.must("steplog record --game toy --random --steps 100 -o a.steplog");
  const std::string said = shell.must(R"sh(set -e
    git init -q repo; cd repo; git config user.name test; git config user.email test@example.com
    for n in 1 2 3 4 5 6 7 8; do
      printf '#!/bin/sh\n# %s\nexec toy wound=%s\n' $n $([ $n -ge 7 ] && echo 40 || echo 999) > game; chmod +x game
      [ $n = 4 ] && rm game
      git add -A; git commit -qm "change $n"
    done
    git bisect start HEAD HEAD~7
    git bisect run steplog verify --bisect --game ./game ../a.steplog
    git log -1 --format='found: %s' refs/bisect/bad
  )sh");
  CHECK_HAS(said, "./game: cannot start");
  CHECK_HAS(said, "found: change 7");
}

}  // namespace steplog::test
