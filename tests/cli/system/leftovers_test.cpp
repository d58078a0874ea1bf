// However the command ends, and whatever it was started with, it leaves no process and no file.

#include "support/compiler.hpp"

namespace steplog::test {
namespace {

struct Leftovers : Shell {
  Leftovers() {
    must("mkdir tmp logs && steplog record --game toy --steps 99 -o logs/2.steplog");
    write_text(*this / "hang.sh", "echo $$ >> pids; exec toy hang=5");
  }

  // Runs a script, and returns what it prints, followed by whatever stays behind.
  [[nodiscard]] std::string left_by(const std::string& script) const {
    return run("export TMPDIR=$PWD/tmp; : > pids\n" + script + R"sh(
      for pid in $(cat pids); do
        for i in $(seq 100); do grep -qs '^State:.[^Z]' /proc/$pid/status || continue 2; sleep 0.05; done; kill -9 $pid; echo alive
      done
      for i in $(seq 100); do [ -z "$(ls tmp)" ] && break; sleep 0.05; done; ls tmp)sh")
        .out;
  }
};

}  // namespace

TEST_CASE_METHOD(Leftovers, "a hung game is ended under a launcher that has moved it to another group") {
  write_text(*this / "launch.sh", GENERATE("timeout 60 sh hang.sh", "setsid --wait sh hang.sh",
                                           "(setsid sh hang.sh &); sleep 60"));
  CHECK(
      left_by("steplog verify --timeout 1 --game 'sh launch.sh' logs | cut -c1-9 | head -1; wc -l < pids") ==
      "timed-out\n1\n");
}

TEST_CASE_METHOD(Leftovers, "kill -9 of the command leaves nothing") {
  write_text(*this / "launch.sh", "timeout 60 sh hang.sh");
  CHECK(left_by(R"sh(steplog verify --game 'sh launch.sh' logs & cli=$!
    until [ -s tmp/*/result ]; do sleep 0.05; done; kill -9 $cli; wait $cli; echo $?)sh") == "137\n");
}

TEST_CASE_METHOD(Leftovers, "a reader that has gone stops the command in order") {
  must(
      "steplog record --game toy --steps 3 -o logs/1.steplog && steplog record --game toy --steps 3000 -o "
      "long.steplog");
  write_text(*this / "unread.py",
             "import os, subprocess, sys\nr, w = os.pipe()\nos.close(r)\nprint(subprocess.run(sys.argv[1:], "
             "stdout=w).returncode)");
  const std::string verb =
      GENERATE("verify -j 2 --game 'sh hang.sh' logs", "plot --game toy long.steplog --field score --csv");
  CHECK(left_by("python3 unread.py steplog " + verb) == "-13\n");
}

TEST_CASE_METHOD(Leftovers, "more jobs than the limits of the process allow are run a few at a time") {
  must("for i in $(seq 3 40); do ln logs/2.steplog logs/$i.steplog; done");
  const std::string limit = GENERATE("ulimit -n 40", "ulimit -v 300000");
  if (is_sanitized) return skip_test("a sanitizer cannot start under these limits");
  CHECK(left_by(cat('(', limit, "; steplog verify -j 40 --game toy logs | tail -1)")) ==
        "39 recordings: 39 match\n");
}

TEST_CASE_METHOD(Leftovers, "an ignored SIGCHLD and a low limit on open files change no result") {
  CHECK_HAS(must("env --ignore-signal=CHLD steplog verify --timeout 5 --game toy logs"), "match");
  CHECK_HAS(must(R"(ulimit -n 128; echo '{"cmd": "step"}' | steplog drive --game toy)"), R"("ok":true)");
}

TEST_CASE_METHOD(Leftovers, "a full folder for temporary files is not blamed on the game") {
  must("steplog record --game toy --steps 20000 -o long.steplog");
  const auto with_room = [this](int kib, const std::string& command) {
    return run(cat("unshare -rm sh -c 'mount -t tmpfs -o size=", kib, "k tmpfs tmp && TMPDIR=$PWD/tmp ",
                   command, '\''));
  };
  if (with_room(64, "true").code != 0)
    return skip_test("this needs to mount a tmpfs in a namespace of its own");
  CHECK(with_room(64, "steplog verify --game toy long.steplog --junit r.xml").code == 0);
  const Ran ran = with_room(8, "steplog verify --game toy long.steplog");
  CHECK(ran.code == 2);
  CHECK_HAS(ran.all(), "is full");
}

}  // namespace steplog::test
