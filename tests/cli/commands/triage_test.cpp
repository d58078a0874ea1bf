#include "support/lines.hpp"
#include "support/players.hpp"

namespace steplog::test {
namespace {

using Groups = std::vector<Strings>;

// The game is that of tests/bugs/inbox.cpp.
struct Inbox : Players {
  Inbox() { must("mkdir inbox"); }

  // The player holds `move` for so many steps, and then may fire.
  void receive(const std::string& name, int steps, int move = 0, bool fires = false,
               const std::string& settings = "") const {
    write_text(*this / "script", cat(R"({"input": {"move": )", move, R"(}, "repeat": )", steps, "}\n",
                                     fires ? cat(R"({"input": {"fire": true, "move": )", move, "}}") : ""));
    REQUIRE(run(cat(settings, " steplog record --game 'bugs released' --inputs script -o inbox/", name,
                    ".steplog"))
                .code == (fires ? 1 : 0));
  }

  void receive_all_kinds() const {
    for (const int steps : {30, 4, 12, 50}) receive(cat("torch", steps), steps, -1, true);
    for (const int steps : {9, 7}) receive(cat("horse", steps), steps, 1, true);
    for (const int steps : {40, 20, 60}) receive(cat("bonus", steps), steps, 0, false, "BONUS=1");
    for (const int steps : {25, 26, 27, 28, 29}) receive(cat("good", steps), steps);
    write_text(*this / "inbox/junk.steplog", "these are no steps");
  }

  [[nodiscard]] Json triage(const std::string& more = "", const std::string& game = "bugs released") const {
    return run(cat("steplog triage --json inbox --game '", game, "' ", more)).json();
  }

  // The names of each group's recordings, without the folder and the extension.
  static Groups names_in(const Json& report) {
    Groups groups;
    for (const Json& group : report.at("groups")) {
      Strings& names = groups.emplace_back();
      for (const Json& name : group.at("recordings")) names.push_back(Path(name.get<std::string>()).stem());
    }
    return groups;
  }

  static bool has_stacks() {
    if (!CrashTracer::is_available()) skip_test("the command was built without libdw");
    return CrashTracer::is_available();
  }
};

}  // namespace

TEST_CASE_METHOD(Inbox, "triage groups two segfaults, a desync, good logs and junk, the largest first") {
  if (!has_stacks()) return;
  receive_all_kinds();
  const Json report = triage("--budget 0 --html inbox.html");
  REQUIRE(names_in(report) == Groups{{"good25", "good26", "good27", "good28", "good29"},
                                     {"torch4", "torch12", "torch30", "torch50"},
                                     {"bonus20", "bonus40", "bonus60"},
                                     {"horse7", "horse9"},
                                     {"junk"}});
  const Json& groups = report.at("groups");
  Strings kinds;
  for (const Json& group : groups) kinds.push_back(group.at("kind"));
  CHECK(kinds == Strings{"passing", "crash", "desync", "crash", "damaged"});
  CHECK(groups[1].at("stack")[0].at("function") == "Released::drop_torch");
  CHECK(groups[2].at("fields") == Json{"coins"});
  CHECK(groups[3].at("next") == "steplog why --game 'bugs released' inbox/horse7.steplog");
  CHECK(report.at("results").size() == 15);

  const Ran text = run("steplog triage --game 'bugs released' --budget 0 inbox");
  CHECK(text.code == 2);
  CHECK_HAS(text.out, "crash  4 recordings: signal 11 (SIGSEGV) in Released::drop_torch at inbox.cpp:");
  CHECK_HAS(text.out, "shortest: inbox/torch4.steplog, 5 steps");
  const std::string page = read_text(*this / "inbox.html");
  CHECK_HAS(page, "Released::feed_horse");
  CHECK_HAS(page, "<li>inbox/torch50.steplog</li>");
  CHECK_LACKS(page, "<script");
}

TEST_CASE_METHOD(Inbox, "triage parts aborts by a message about the failure, and not by other output") {
  if (!has_stacks()) return;
  for (const int move : {10, 11, 12, 13}) {
    write_text(*this / "script", cat(R"({"input": {"move": )", move, "}}"));
    CHECK(
        run(cat("steplog record --game 'bugs released' --inputs script -o inbox/", move, ".steplog")).code ==
        1);
  }
  CHECK(names_in(triage()) == Groups{{"10", "12"}, {"11"}, {"13"}});
}

TEST_CASE_METHOD(Inbox, "triage joins the desyncs of one line, and parts two causes in one field") {
  if (!can_trace()) return;
  receive("coins", 20, 0, false, "BONUS=1");
  receive("gems", 21, 1, false, "BONUS=1");
  receive("lucky", 22, 0, false, "LUCKY=1");
  CHECK(names_in(triage("--budget 0")) == Groups{{"coins", "lucky"}, {"gems"}});
  const Json report = triage("--budget 300");
  REQUIRE(names_in(report) == Groups{{"coins", "gems"}, {"lucky"}});
  CHECK(report.at("groups")[0].at("fields") == Json{"coins", "gems"});
  CHECK(report.at("groups")[0].at("lines")[0].at("function") == "Released::pay");
  CHECK(report.at("groups")[1].at("lines")[0].at("function") == "Released::gamble");
}

TEST_CASE_METHOD(Inbox, "triage asks why about only some of many like desyncs, and says so") {
  if (!can_trace()) return;
  for (int steps = 20; steps < 30; ++steps) receive(cat("bonus", steps), steps, 0, false, "BONUS=1");
  const std::string text = run("steplog triage --game 'bugs released' --budget 300 inbox").out;
  CHECK_HAS(text, "desync  10 recordings: outside-state at inbox.cpp:");
  CHECK_HAS(text, "the cause was confirmed in 8 of them");
}

TEST_CASE_METHOD(Inbox, "triage keeps other builds apart, and takes a log by its contents") {
  receive("new", 20, 0, false, "BONUS=1");
  receive("old", 20, 0, false, "BONUS=1");
  must("mv inbox/old.steplog a.steplog");
  edit_header([](Header& header) { header.game_version = "0.9"; });
  must("mv a.steplog 'inbox/old.steplog (1).txt' && echo it broke > inbox/note.txt");
  must("steplog record --game toy --steps 5 -o inbox/toy.steplog");
  const Json report = triage("--budget 0");
  REQUIRE(names_in(report) == Groups{{"new"}, {"old.steplog (1)"}, {"toy"}});
  CHECK(report.at("groups")[1].at("kind") == "other-build");
  CHECK_HAS(report.at("groups")[1].at("summary").dump(), "version '0.9'");
  CHECK(report.at("groups")[2].at("kind") == "other-build");
  CHECK(report.at("left_out") == Json{"inbox/note.txt"});
}

TEST_CASE_METHOD(Inbox, "triage tells a crash that does not come again from a log that was cut short") {
  CHECK(run("STEPLOG_RECORD=inbox/crashed.steplog toy abort=20").code != 0);
  must("STEPLOG_RECORD=whole.steplog toy && head -c -20 whole.steplog > inbox/cut.steplog");
  const Json report = triage("", "toy");
  REQUIRE(names_in(report) == Groups{{"crashed"}, {"cut"}});
  CHECK(report.at("groups")[0].at("kind") == "unrepeated");
  CHECK(report.at("groups")[0].at("next") == "steplog why --game toy inbox/crashed.steplog");
  CHECK(report.at("groups")[1].at("kind") == "incomplete");
  CHECK(triage("--timeout 0.3", "toy hang=5").at("groups")[0].at("kind") == "hang");
  CHECK(triage("", "toy exit=5").at("groups")[0].at("kind") == "early-exit");
}

TEST_CASE_METHOD(Inbox, "the merged shards of a triage have the groups of the whole") {
  receive_all_kinds();
  for (const char* shard : {"1", "2", "3"})
    write_text(*this / cat(shard, ".json"), triage(cat("--budget 0 --shard ", shard, "/3")).dump());
  CHECK(run("steplog report --json 1.json 2.json 3.json").json().at("groups") ==
        triage("--budget 0").at("groups"));
  CHECK_HAS(run("steplog report 1.json 2.json 3.json").out, "passing  5 recordings");
  CHECK_HAS(run("steplog report 1.json 3.json").err, "shard 2/3 is missing");
}

TEST_CASE_METHOD(Inbox, "a stripped game gets its stacks from a debug file in another folder") {
  if (!has_stacks()) return;
  receive("torch", 4, -1, true);
  receive("horse", 5, 1, true);
  must(
      "mkdir symbols && objcopy --only-keep-debug $(command -v bugs) symbols/game.debug && strip -o game "
      "$(command -v bugs)");
  const Json bare = triage("", "./game released");
  REQUIRE(names_in(bare) == Groups{{"horse"}, {"torch"}});
  CHECK_HAS(bare.at("groups")[0].at("summary").dump(), "game+0x");

  if (GENERATE(false, true))
    must(
        R"(id=$(readelf -n game | sed -n 's/.*Build ID: \(..\)/\1\//p') && mkdir -p symbols/.build-id/${id%/*} &&
            mv symbols/game.debug symbols/.build-id/$id.debug)");
  const Json group = triage("--debug-files symbols", "./game released").at("groups")[0];
  CHECK_HAS(group.at("summary").dump(), "Released::feed_horse at inbox.cpp:");
  CHECK_HAS(group.at("next").dump(), "--debug-files symbols");
  CHECK_HAS(run("steplog debug --game './game released' --debug-files symbols inbox/horse.steplog "
                "--debugger 'gdb -batch -ex continue -ex backtrace'")
                .out,
            "Released::feed_horse");
}

}  // namespace steplog::test
