#include "support/shell.hpp"

namespace steplog::test {

TEST_CASE("debug stops gdb just before the diverging step, watching the field that differs") {
  const Shell shell;
  shell.must("steplog record --game toy --random --steps 100 -o a.steplog");
  const std::string how = GENERATE("", "--reference toy", "--step 40 --field 'units[17].hp'");
  const std::string said = shell.must(
      "steplog debug --game 'toy wound=40 signal=3' a.steplog --debugger 'gdb -nx -batch -ex continue' " +
      how);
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

TEST_CASE("verify --bisect calls a commit bad only if its game is") {
  const Shell shell;
  REQUIRE(shell.run("steplog record --game 'toy abort=50' --hash-every 100 --steps 99 -o a.steplog").code ==
          1);
  CHECK(shell.run("steplog verify --bisect --game 'toy abort=50' a.steplog").code == 1);
  CHECK(shell.run("steplog verify --bisect --game toy a.steplog").code == 125);
  CHECK(shell.run("steplog verify --bisect --game toy a.steplog --refrence toy").code == 128);
}

TEST_CASE("debug watches an element before a step that hangs") {
  const Shell shell;
  shell.must("steplog record --game toy --random --steps 100 -o a.steplog");
  const std::string said = shell.must(
      "steplog debug --game 'toy hang=70' --timeout 2 a.steplog --step 70 --field 'units[1].hp' "
      "--debugger 'gdb -nx -batch'");
  CHECK_HAS(said, "stopped just before step 70");
  CHECK_HAS(said, "watching units[1].hp");
}

TEST_CASE("debug says truly why a field is not watched") {
  const Shell shell;
  const auto debug = [&](const char* game, const char* fields) {
    shell.must(cat("steplog record --game 'bugs ", game, "' --steps 9 --force -o a.steplog"));
    return shell
        .run(cat("steplog debug --game 'bugs ", game, "' a.steplog --step 5 --debugger 'gdb -nx -batch' ",
                 fields))
        .all();
  };
  const std::string said = debug("saves_copy", "--field 'stock[1]' --field stok --field mood");
  CHECK_HAS(said, "stock[1] is saved through a temporary copy");
  CHECK_HAS(said, "the state has no field stok");
  CHECK_HAS(said, "watching mood");
  CHECK_HAS(debug("one_letter", "--field random.state"), "`print *$state` shows the game");
  CHECK_HAS(debug("c_drawing", "--field hp"), "watching hp");
}

TEST_CASE("debug sees through a launcher script, and stops where the game exits") {
  const Shell shell;
  write_text(shell / "launch", "#!/bin/sh\nexec toy exit=40\n");
  shell.must("chmod +x launch && steplog record --game toy --steps 100 -o a.steplog");
  const std::string said = shell.must(
      "steplog debug --game ./launch a.steplog --debugger 'gdb -nx -batch -ex continue -ex backtrace' 2>&1");
  CHECK_HAS(said, "stopped just before step 40");
  CHECK_HAS(said, "#1 ");
  CHECK_HAS(said, " in main ");
}

}  // namespace steplog::test
