#include "support/shell.hpp"

namespace steplog::test {
namespace {

struct Shrinking : Shell {
  // Random play, with the three fatal keys pressed along the way.
  void record_torch(std::uint64_t steps, std::string_view game = "bugs torch") const {
    must(cat("steplog record --game 'bugs torch' --random --steps ", steps, " -o play.steplog"));
    const auto press = [](std::uint64_t line, char key) {
      return cat(" -e '", line, R"(s/"pressed":\[[^]]*\]/"pressed":[")", key, R"(","e"]/')");
    };
    const Ran ran = run(cat("steplog dump --json play.steplog | sed", press(steps / 7, 'h'),
                            press(steps / 2, 't'), press(steps - 9, 'g'),
                            " | steplog record --timeout 1 --game '", game, "' --inputs - -o a.steplog"));
    REQUIRE(ran.code == 1);
  }

  [[nodiscard]] Strings inputs() const {
    Strings all;
    for (const std::string& line : lines_of(must("steplog dump small.steplog"))) {
      if (line.find('{') != std::string::npos) all.push_back(line.substr(line.find('{')));
    }
    return all;
  }
};

const Strings three_presses{R"({keys: {pressed: ["h"]}})", R"({keys: {pressed: ["t"]}})",
                            R"({keys: {pressed: ["g"]}})"};

}  // namespace

TEST_CASE_METHOD(Shrinking, "an hour of play whose crash needs three presses comes down to those three") {
  record_torch(216'000);
  must("steplog minimize --game 'bugs torch' a.steplog -o small.steplog");
  CHECK(inputs() == three_presses);
  CHECK_HAS(verdict("verify --game 'bugs torch' small.steplog", "crashed").dump(), "no torch");
}

TEST_CASE_METHOD(Shrinking, "a hang is minimized too") {
  record_torch(100, "bugs torch hangs");
  must("steplog minimize --game 'bugs torch hangs' --timeout 1 a.steplog -o small.steplog");
  CHECK(inputs() == three_presses);
}

TEST_CASE_METHOD(Shrinking, "minimize does not slip into another crash") {
  must(R"(printf '{"input":{"keys":{"pressed":["%s"]}}}\n' h j t g > script)");
  REQUIRE(run("steplog record --game 'bugs torch' --inputs script -o a.steplog").code == 1);
  must("steplog minimize --game 'bugs torch' a.steplog -o small.steplog");
  CHECK(inputs() == three_presses);
}

TEST_CASE_METHOD(Shrinking, "a failure that needs time keeps just that time, with no input in it") {
  REQUIRE(run("steplog record --game 'bugs warm_gun' --random --steps 9000 -o a.steplog").code == 1);
  must("steplog minimize --game 'bugs warm_gun' a.steplog -o small.steplog");
  const Strings left = inputs();
  CHECK(left.size() == 501);
  CHECK(std::count(left.begin(), left.end(), "{fire: false, move: 0}") == 500);
}

TEST_CASE_METHOD(
    Shrinking,
    "minimize keeps a divergence between two builds, or a command failing, and captures with their steps") {
  must("steplog record --game 'toy capture=10' --random --steps 400 -o a.steplog");
  must(
      "steplog minimize --game 'toy capture=10 wound=12' --reference 'toy capture=10' a.steplog -o "
      "small.steplog");
  CHECK(verdict("verify --game 'toy capture=10 wound=12' small.steplog", "diverged").at("end_step") == 13);
  verdict("verify --game 'toy capture=10' small.steplog", "match");

  write_text(*this / "test.sh", R"(! steplog dump "$1" | grep -q 'turn: -2')");
  must("steplog minimize --game toy --command 'sh test.sh {}' a.steplog -o small.steplog --force");
  CHECK(inputs() == Strings{R"({left: false, turn: -2, throttle: 0.5, token: 0, say: ""})"});
  CHECK_HAS(run("steplog minimize --game 'toy capture=10' a.steplog -o none").err, "nothing to minimize");
}

TEST_CASE_METHOD(Shrinking, "minimize tells a reference that fails from one that agrees with the game") {
  must("steplog record --game toy --steps 50 -o a.steplog");
  const auto refusal = [this](std::string_view reference) {
    return run(cat("steplog minimize --game 'toy wound=30' --reference '", reference, "' a.steplog -o none"))
        .err;
  };
  CHECK_HAS(refusal("toy abort=9"), "the reference cannot play it to its end: the game died");
  CHECK_HAS(refusal("toy quit=9"), "the reference cannot play it to its end");
  CHECK_HAS(refusal("toy wound=30"), "the two builds agree");
}

TEST_CASE_METHOD(Shrinking, "an interrupted minimize keeps its best result") {
  must("steplog record --game toy --random --steps 400 -o a.steplog");
  // The command fails for a log of ten steps or more, and on its eighth run interrupts its caller.
  write_text(*this / "test.sh", R"sh(echo >> runs; [ $(wc -l < runs) = 8 ] && kill -TERM $PPID && sleep 9
    [ $(steplog dump --json "$1" | wc -l) -lt 10 ])sh");
  const Ran ran = run("steplog minimize --game toy --command 'sh test.sh' a.steplog -o small.steplog");
  CHECK(ran.code == 143);
  CHECK_HAS(ran.out, "keeping the best so far");
  CHECK((inputs().size() > 10 && inputs().size() < 400));
}

TEST_CASE_METHOD(Shrinking, "minimize keeps to its budget, and copes with braces in a temporary path") {
  must("mkdir 't{}' && steplog record --game toy --steps 40 -o a.steplog");
  CHECK_HAS(must("steplog minimize --game toy --command 'false {}' --budget 0 a.steplog -o small.steplog"),
            "the budget is spent");
  CHECK(inputs().size() == 40);
  must(
      "TMPDIR=\"$PWD/t{}\" timeout -s KILL 60 steplog minimize --game toy --command 'false {}' a.steplog -o "
      "small.steplog --force");
  CHECK(inputs().size() == 1);
}

TEST_CASE_METHOD(Shrinking, "minimize writes no log whose last run passed") {
  must("steplog record --game toy --steps 40 -o a.steplog");
  write_text(*this / "test.sh", "echo >> runs; [ $(wc -l < runs) -gt 4 ]");
  const Ran ran = run("steplog minimize --game toy --command 'sh test.sh' a.steplog -o small.steplog");
  CHECK(ran.code == 2);
  CHECK_HAS(ran.err, "does not fail the same way twice");
  CHECK(!std::filesystem::exists(*this / "small.steplog"));
}

}  // namespace steplog::test
