#include "log/v1/record.hpp"
#include "support/shell.hpp"

namespace steplog::test {
namespace {

struct Long : Shell {
  Long() { must("steplog record --game toy --random --steps 9000 -o a.steplog"); }

  [[nodiscard]] Json info(std::string_view name) const {
    return Json::parse(must(cat("steplog info --json ", name)));
  }
};

}  // namespace

TEST_CASE_METHOD(Long, "a log cut inside its index is repaired, and still says that it was cut short") {
  must(cat("head -c -", record_head_bytes + EndRecord::bytes + 30, " a.steplog > cut.steplog"));
  CHECK_HAS(info("cut.steplog").at("message").dump(), "has no end record");
  CHECK_HAS(must("steplog repair cut.steplog -o repaired.steplog"), "steps 0 to 8999");
  CHECK(info("repaired.steplog").at("status") == "incomplete");
  CHECK_HAS(info("repaired.steplog").at("message").dump(), "the recording was cut short");
  CHECK(verdict("verify --game toy repaired.steplog", "incomplete").at("steps_checked") == 9000);
}

TEST_CASE_METHOD(Long, "repair keeps the steps before any damage, and changes nothing in a sound log") {
  must("steplog repair a.steplog -o same.steplog && cmp a.steplog same.steplog");
  std::string bytes = read_text(*this / "a.steplog");
  bytes[bytes.size() * 3 / 4] ^= 4;
  write_text(*this / "damaged.steplog", bytes);
  CHECK(run("steplog info damaged.steplog").code == 2);
  const Ran dumped = run("steplog dump --json damaged.steplog");
  CHECK(dumped.code == 2);
  CHECK(lines_of(dumped.out).size() == 4096);
  must("steplog repair damaged.steplog -o repaired.steplog");
  CHECK(verdict("verify --game toy repaired.steplog", "incomplete").at("steps_checked") == 4096);
}

TEST_CASE_METHOD(Long, "trim starts at any step with the game, and at the keyframe before without") {
  must("steplog trim a.steplog --from 5000 --to 5099 --game toy -o exact.steplog");
  CHECK(info("exact.steplog").at("first_step") == 5000);
  CHECK(verdict("verify --game toy exact.steplog", "match").at("steps_checked") == 100);
  CHECK(verdict("verify --game 'toy wound=5050' exact.steplog", "diverged").at("step") == 5050);
  CHECK(must("steplog dump --json exact.steplog") ==
        must("steplog dump --json a.steplog --from 5000 --to 5099"));
  CHECK(verdict("diff a.steplog exact.steplog", "length-differs").at("hashes_checked") == 100);

  CHECK_HAS(must("steplog trim a.steplog --from 5000 --to 5099 -o near.steplog"),
            "starts at step 4096, from the keyframe");
  CHECK(verdict("verify --game toy near.steplog", "match").at("steps_checked") == 1004);
}

TEST_CASE_METHOD(Long, "dump --state gives the state after a step") {
  const Json exact = Json::parse(must("steplog dump a.steplog --state 5000 --game toy --json"));
  CHECK(exact.at("timer") == 5001);
  CHECK(exact.at("units").size() == 40);
  const Ran near = run("steplog dump a.steplog --state 5000");
  CHECK_HAS(near.out, "\ntimer = 4096\n");
  CHECK_HAS(near.out, "\nunits[17].hp = 40\n");
  CHECK_HAS(near.err, "the keyframe after step 4095");
  CHECK(run("steplog dump a.steplog --state 4095").err.empty());
  CHECK_HAS(must("steplog dump a.steplog --state 20 --game 'toy wound=20'"), "units[17].hp = 39");
  CHECK(run("steplog dump a.steplog --state 21 --game 'toy wound=20'").code == 2);
}

TEST_CASE_METHOD(Long, "an output is written whole or not at all, and never over an input") {
  const std::string before = read_text(*this / "a.steplog");
  must("ln -s a.steplog link.steplog");
  for (const char* command :
       {"trim a.steplog --to 5 -o ./a.steplog --force", "repair a.steplog -o link.steplog --force",
        "record --game toy --steps 5 -o a.steplog", "record --game true --steps 5 -o a.steplog --force",
        "trim a.steplog --from 9000 -o b", "trim a.steplog --from 9 --to 8 -o b",
        "trim a.steplog --from -1 -o b", "trim a.steplog --from 50 --game 'toy wound=49' -o b",
        "trim a.steplog --to 5 -o no/b", "dump a.steplog --from 9000", "dump a.steplog --state 9000",
        "record --game toy -o b", "dump a.steplog >/dev/full"}) {
    INFO(command);
    CHECK(run(cat("steplog ", command)).code == 2);
    CHECK(files() == Strings{"a.steplog", "link.steplog"});
  }
  CHECK(read_text(*this / "a.steplog") == before);
}

}  // namespace steplog::test
