#include "support/shell.hpp"

namespace steplog::test {
namespace {

struct Driver : Shell {
  std::vector<Json> drive(const std::string& arguments, const Strings& commands, int code = 0) const {
    std::string script;
    for (const std::string& command : commands) script += command + '\n';
    write_text(*this / "commands", script);
    const Ran ran = run(cat("steplog drive ", arguments, " < commands"));
    INFO(ran.all());
    REQUIRE(ran.code == code);
    std::vector<Json> replies;
    for (const std::string& line : lines_of(ran.out)) replies.push_back(Json::parse(line));
    REQUIRE(replies.size() == commands.size());
    return replies;
  }
};

}  // namespace

TEST_CASE_METHOD(Driver, "drive steps, shows and seeks, and writes the final timeline") {
  const auto replies =
      drive("--game 'toy noisy=1' -o a",
            {R"({"cmd": "step", "input": {"turn": 2}, "count": 10})",
             R"({"cmd": "state", "path": "heading"})", R"({"cmd": "step", "count": 5})",
             R"({"cmd": "seek", "index": 4})", R"({"cmd": "state"})", R"({"cmd": "seek", "index": 10})",
             R"({"cmd": "step", "input": {"turn": -1}})", R"({"cmd": "hash"})", R"({"cmd": "quit"})"});
  CHECK(replies[1].at("state") == 20);
  CHECK(replies[2].at("index") == 15);
  CHECK(replies[4].at("state").at("heading") == 8);
  CHECK(replies[5] == replies[0]);
  CHECK(replies[7] == replies[6]);
  CHECK(verdict("verify --game toy a", "match").at("steps_checked") == 11);
  CHECK(Json::parse(must("steplog dump --json a --from 10")).at("hash") == replies[7].at("hash"));
}

TEST_CASE_METHOD(Driver, "a bad command gets an error and changes nothing") {
  const Strings bad{"not json",
                    "[]",
                    R"({"cmd": "fly"})",
                    R"({"cmd": "step", "count": -1})",
                    R"({"cmd": "step", "cuont": 2})",
                    R"({"cmd": "step", "input": {"turn": 1, "jump": 1}})",
                    R"({"cmd": "step", "input": {"turn": 999}})",
                    R"({"cmd": "seek", "index": 4})",
                    R"({"cmd": "state", "path": "nope"})",
                    R"({"cmd": "frame", "file": "a.png"})"};
  Strings commands{R"({"cmd": "step", "count": 3})"};
  for (const std::string& command : bad) commands.insert(commands.end(), {command, R"({"cmd": "hash"})"});
  const auto replies = drive("--game 'toy stage=0'", commands);
  for (std::size_t i = 0; i < bad.size(); ++i) {
    INFO(bad[i]);
    CHECK(replies[2 * i + 1].at("ok") == false);
    CHECK(replies[2 * i + 2] == replies[0]);
  }
}

TEST_CASE_METHOD(Driver, "drive follows a log, and leaves it when given an input") {
  must("steplog record --game toy --random --steps 20000 -o a");
  const auto hash_before = [&](int index) {
    return Json::parse(must(cat("steplog dump --json a --from ", index - 1, " --to ", index - 1))).at("hash");
  };
  const auto replies = drive("--game toy --replay a",
                             {R"({"cmd": "seek", "index": 19000})", R"({"cmd": "step", "count": 1001})",
                              R"({"cmd": "step", "input": {"say": "mine"}})",
                              R"({"cmd": "seek", "index": 7})", R"({"cmd": "seek", "index": 19001})"});
  CHECK(replies[0].at("hash") == hash_before(19000));
  CHECK_HAS(replies[1].dump(), "the log ends before step 20000");
  CHECK(replies[3].at("hash") == hash_before(7));
  CHECK(replies[4] == replies[2]);
  CHECK(drive("--game 'toy wound=3' --replay a", {R"({"cmd": "step", "count": 9})"}, 1)[0].at("verdict") ==
        "diverged");
}

TEST_CASE_METHOD(Driver, "drive draws a frame, and keeps the log of a crash") {
  const auto replies = drive(
      "--game arena",
      {R"({"cmd": "step", "count": 90})", R"({"cmd": "frame", "file": "a.png", "width": 64, "height": 48})"});
  CHECK(replies[1] == replies[0]);
  CHECK(read_text(*this / "a.png").substr(12, 12) == std::string("IHDR\0\0\0\x40\0\0\0\x30", 12));

  CHECK_HAS(drive("--game 'toy abort=5' -o crash", {R"({"cmd": "step", "count": 9})"}, 1)[0].dump(),
            "died inside step 5");
  CHECK(verdict("verify --game 'toy abort=5' crash", "crashed").at("step") == 5);
}

}  // namespace steplog::test
