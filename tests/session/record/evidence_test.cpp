// What a log notes about the player's side.

#include <steplog/steplog.h>

#include <thread>

#include "cli/logs/changes.hpp"
#include "os/system.hpp"
#include "session/record/surroundings.hpp"
#include "support/players.hpp"

namespace steplog::test {
namespace {

struct Abacus {
  std::int32_t steps = 0;
  std::int32_t cursor = 0;
};

// The state changes before step 70, and the input during step 90.
void play_abacus(Session& session, Abacus& abacus, std::uint64_t end) {
  while (session.clock().index() < end) {
    std::int32_t key = 1;
    if (session.clock().index() == 70) abacus.cursor += 5;
    if (session.begin_step(key, abacus).index == 90) key = 2;
    ++abacus.steps;
    session.end_step(abacus);
  }
}

Strings changes_in(const Path& path) {
  LogReader log(path);
  Strings lines;
  for (const auto& [step, changes] : changes_between(log, 0, all_steps)) {
    if (changes.state) lines.push_back(describe_state_change(step, changes));
    if (!changes.changed_input.empty()) lines.push_back(describe_input_change(step, changes));
  }
  return lines;
}

const Strings both_changes{"the state changed between steps 69 and 70, in cursor",
                           "the input of step 90 changed after it was logged, in input"};

}  // namespace

TEST_CASE("a log notes a state that changes between steps, and an input that changes during one") {
  const Shell shell;
  Options options{.game = "abacus", .clock = {60, 60}, .record = shell / "a.steplog"};
  options.note_changes = GENERATE(true, false);
  options.keep_last_seconds = GENERATE(0U, 1U);
  Session session(options);
  Abacus abacus;
  session.start(abacus);
  play_abacus(session, abacus, 125);
  const Abacus saved = abacus;
  play_abacus(session, abacus, 128);
  session.rewind(125, abacus = saved);
  play_abacus(session, abacus, 129);
  REQUIRE(session.finish(abacus).verdict == Verdict::match);
  CHECK(changes_in(options.record) == (options.note_changes ? both_changes : Strings()));
  LogReader log(options.record);
  CHECK(log.start().index == (options.keep_last_seconds != 0 ? 60 : 0));
  CHECK(is_watched(log, 61) == options.note_changes);
}

TEST_CASE("stages on threads get the same notes, if each of them asks") {
  const Shell shell;
  const bool all_ask = GENERATE(true, false);
  std::array<Abacus, 2> abaci;
  std::vector<std::jthread> threads;
  Session session({.game = "abacus", .clock = {60, 60}, .record = shell / "a.steplog"});
  std::array stages{session.add_stage("left", abaci[0]), session.add_stage("right", abaci[1])};
  stages[0].note_changes();
  if (all_ask) stages[1].note_changes();
  session.start_stages();
  // The thread is joined after `stages` is gone, so it has a Stage of its own.
  threads.emplace_back([&abaci, stage = stages[0]]() mutable {
    std::int32_t key = 0;
    for (std::uint64_t step = 0; stage.begin_step(step, key); stage.end_step(step++)) {
      ++abaci[0].steps;
      if (step == 90) key = 2;
    }
  });
  for (std::uint64_t step = 0; step < 100; ++step) {
    std::int32_t key = 1;
    session.begin_step(key);
    if (step == 70) abaci[1].cursor += 5;
    stages[1].begin_step(step, key);
    ++abaci[1].steps;
    if (step == 20) stages[1].begin_step(step, key);  // Its own work so far is no change between steps.
    if (step == 90) key = 3;
    stages[1].end_step(step);
  }
  REQUIRE(session.finish().verdict == Verdict::match);
  const Strings expected{"the state changed between steps 69 and 70, in right.cursor", both_changes[1]};
  CHECK(changes_in(shell / "a.steplog") == (all_ask ? expected : Strings()));
  LogReader log(shell / "a.steplog");
  CHECK(is_watched(log, 61) == all_ask);
  if (all_ask) CHECK(changes_between(log, 90, 91).at(90).changed_input == encode(std::int32_t{2}));
}

TEST_CASE("a step is not watched if its state is left out, or is of another type than the last") {
  const Shell shell;
  Session session({.game = "abacus", .clock = {60, 60}, .record = shell / "a.steplog"});
  Abacus abacus;
  session.start(abacus);
  std::int32_t key = 0;
  for (int step = 0; step < 4; ++step) {
    abacus.cursor += step % 2;
    step == 1   ? session.begin_step(key)
    : step == 3 ? session.begin_step(key, abacus.steps)
                : session.begin_step(key, abacus);
    session.end_step(abacus);
  }
  session.finish();
  CHECK(changes_in(shell / "a.steplog").empty());
  LogReader log(shell / "a.steplog");
  for (std::uint64_t step = 0; step < 4; ++step) CHECK(is_watched(log, step) == (step % 2 == 0));
}

TEST_CASE("a game in C gets the same notes and lists its files, and release 1's options still work") {
  const Shell shell;
  const std::string path = to_utf8(shell / "a.steplog");
  const std::array<const char*, 2> files{"no-such-file", nullptr};
  const bool is_old = GENERATE(false, true);
  steplog_options options{};
  options.struct_size = is_old ? offsetof(steplog_options, files) : sizeof options;
  REQUIRE(steplog_default_options(&options) == STEPLOG_OK);
  CHECK(options.note_changes == (is_old ? 0 : 1));
  options.game = "abacus";
  options.clock.steps_per_second = options.clock.source_frames_per_second = 60;
  options.record = path.c_str();
  options.files = files.data();
  const std::array<steplog_field, 3> fields{{STEPLOG_MEMBER(Abacus, steps, STEPLOG_I32, nullptr, 0),
                                             STEPLOG_MEMBER(Abacus, cursor, STEPLOG_I32, nullptr, 0),
                                             STEPLOG_END}};
  Abacus abacus;
  char key = 0;
  const steplog_value state{sizeof state, &abacus, fields.data(), 0, nullptr, 0, nullptr, nullptr, nullptr};
  const steplog_value input{sizeof input, &key, nullptr, 1, nullptr, 0, nullptr, nullptr, nullptr};
  steplog_session* session = nullptr;
  REQUIRE(steplog_session_create(&options, &session) == STEPLOG_OK);
  REQUIRE(steplog_start(session, &state) == STEPLOG_OK);
  for (; abacus.steps < 100; steplog_end_step(session, &state)) {
    if (abacus.steps == 70) abacus.cursor = 5;
    REQUIRE(steplog_begin_step_with_state(session, &input, &state, nullptr) == STEPLOG_OK);
    if (abacus.steps++ == 90) key = 2;
  }
  steplog_session_destroy(session);
  CHECK(changes_in(path) == Strings{both_changes[0], both_changes[1] + ".bytes[0]"});
  CHECK(LogReader(path).header().files == (is_old ? Pairs() : Pairs{{"no-such-file", "absent"}}));
}

TEST_CASE("a stage in C gets the same notes") {
  const Shell shell;
  const std::string path = to_utf8(shell / "a.steplog");
  steplog_options options{};
  options.struct_size = sizeof options;
  REQUIRE(steplog_default_options(&options) == STEPLOG_OK);
  options.game = "abacus";
  options.clock.steps_per_second = options.clock.source_frames_per_second = 60;
  options.record = path.c_str();
  char cursor = 0;
  char key = 0;
  const steplog_value state{sizeof state, &cursor, nullptr, 1, nullptr, 0, nullptr, nullptr, nullptr};
  const steplog_value input{sizeof input, &key, nullptr, 1, nullptr, 0, nullptr, nullptr, nullptr};
  steplog_session* session = nullptr;
  steplog_stage* stage = nullptr;
  REQUIRE(steplog_session_create(&options, &session) == STEPLOG_OK);
  REQUIRE(steplog_add_stage(session, "only", &state, &stage) == STEPLOG_OK);
  REQUIRE(steplog_stage_note_changes(stage) == STEPLOG_OK);
  REQUIRE(steplog_start_stages(session) == STEPLOG_OK);
  for (std::uint64_t step = 0; step < 9; steplog_stage_end_step(stage, step++)) {
    steplog_begin_step(session, &input, nullptr);
    if (step == 3) cursor = 5;
    REQUIRE(steplog_stage_begin_step(stage, step, &input, nullptr) == STEPLOG_OK);
    if (step == 7) key = 2;
  }
  steplog_session_destroy(session);
  CHECK(changes_in(path) == Strings{"the state changed between steps 2 and 3, in only.bytes[]",
                                    "the input of step 7 changed after it was logged, in input.bytes[0]"});
}

TEST_CASE("a log has the hashes of files and the order of folders, but no contents and no absolute path") {
  const Shell shell;
  shell.must(
      "mkdir -p data/maps other/data many; echo secret > data/maps/a; mkfifo data/pipe; ln -s .. "
      "data/maps/loop; cd many; seq -f %0200g 1500 | xargs touch");
  Options options{.game = "abacus", .clock = {60, 60}, .record = shell / "a.steplog"};
  options.files = {shell / "data/", shell / "other/data", shell / "gone", shell / "many"};
  options.note_environment = false;
  Session session(options);
  session.start(1);
  session.finish();
  const Header header = LogReader(options.record).header();
  CHECK(header.files.at("data/maps/a") == hex(xxh3("secret\n", 7)));
  CHECK(header.files.at("data/pipe") == "unreadable");
  CHECK(header.files.at("data#2") == "folder: ");
  CHECK(header.files.at("gone") == "absent");
  CHECK(header.files.contains("(more files)"));
  CHECK(header.environment.empty());
  for (const std::string& secret : {std::string("secret"), to_utf8(shell.path().filename())})
    CHECK_LACKS(read_text(options.record), secret);
}

TEST_CASE_METHOD(Players, "only live play has the date, and a variable never gives a path away") {
  play("colony", "TZ=:/home/someone/zone LC_TIME=fr_FR LC_SECRET=1");
  const Json live = run("steplog info --json a.steplog").json();
  CHECK(live.at("environment").at("TZ") == "(a file)");
  CHECK(live.at("environment").at("LC_TIME") == "fr_FR");
  CHECK_LACKS(live.at("environment").dump(), "SECRET");
  CHECK(live.at("environment").at("date").get<std::string>().ends_with(":00Z"));
  CHECK_HAS(must("readelf -n \"$(command -v bugs)\""),
            "Build ID: " + live.at("build_id").get<std::string>() + '\n');

  must(
      "for n in 1 2; do steplog record --game 'bugs colony' --random --steps 50 -o $n.steplog; done; cmp "
      "1.steplog 2.steplog");
  CHECK_FALSE(run("steplog info --json 1.steplog").json().at("environment").contains("date"));
}

TEST_CASE("a home folder is not listed under its user's name") {
  const std::optional<std::string> home = get_environment("HOME");
  const Shell shell;
  shell.must("mkdir -p someone/saves");
  ::setenv("HOME", (shell / "someone").c_str(), 1);
  const Pairs files = describe_files({shell / "someone"});
  home ? ::setenv("HOME", home->c_str(), 1) : ::unsetenv("HOME");
  CHECK(files == Pairs{{"~", "folder: saves"}, {"~/saves", "folder: "}});
}

TEST_CASE_METHOD(Players, "info, dump, verify and diff show the evidence, also after a trim") {
  must("mkdir player; echo 1 > player/rules.txt; STEPLOG_RECORD=b.steplog bugs colony 2>&1");
  play("preview_rolls", "LANG=tr_TR");
  const std::string change = "the state changed between steps 82 and 83, in random.state";
  CHECK_HAS(must("steplog info a.steplog"), change);
  CHECK_HAS(must("steplog dump a.steplog"), change);
  const std::string verified = run("steplog verify --game 'bugs colony' a.steplog").out;
  for (const std::string& line :
       {"when recorded, " + change, std::string("rules.txt is present when recorded, and absent here"),
        std::string("LANG is tr_TR when recorded"), std::string("the same program ran"),
        std::string("next: steplog why ")})
    CHECK_HAS(verified, line);
  CHECK_HAS(run("steplog diff b.steplog a.steplog").out, "in B, " + change);

  must("steplog trim a.steplog --from 50 --game 'bugs colony' -o c.steplog && mv c.steplog a.steplog");
  CHECK(why("colony").at("causes") == Json{"changed-between-steps"});
}

}  // namespace steplog::test
