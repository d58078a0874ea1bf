// Whatever goes wrong with a recording, the game goes on, and the result does not say that all is well.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

struct ToyInPlay : Shell {
  explicit ToyInPlay(std::uint32_t keep_last_seconds = 0) {
    options.record = log;
    options.keep_last_seconds = keep_last_seconds;
    session.emplace(options);
    session->start(world);
    play(100);
  }
  void play(std::uint64_t end) { play_toy(*session, world, end); }

  Path log = *this / "a.steplog";
  Options options = toy_options();
  std::optional<Session> session;
  toy::World world{options.seed};
};

struct Link {
  std::int32_t value = 0;
  Link* next = nullptr;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(value));
    if (next != nullptr) ar(cereal::make_nvp("next", *next));
  }
};

struct Touchy {
  std::function<void()> on_save = [] {};
  std::int32_t steps = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    on_save();
    ar(CEREAL_NVP(steps));
  }
};

}  // namespace

TEST_CASE("a log that is emptied, overwritten or deleted during play stops the recording, and only that") {
  const std::string command = GENERATE(": > a.steplog", "rm a.steplog", "cp other a.steplog",
                                       "mv other a.steplog", "echo more >> a.steplog");
  INFO(command);
  ToyInPlay game(GENERATE(0U, 1U));
  write_text(game / "other", "someone else's");
  game.must(command);
  game.play(300);
  CHECK(game.session->clock().index() == 300);
  CHECK_FALSE(game.session->recording());
  const Result result = game.session->finish();
  CHECK(result.verdict == Verdict::error);
  CHECK_HAS(result.message, "a.steplog");
  CHECK_HAS(result.message, "while it was being written; recording stopped");
  if (command.find("other") != std::string::npos) CHECK(read_text(game.log) == "someone else's");
}

TEST_CASE("a log that is moved during play is whole, and takes no other file's place") {
  ToyInPlay game;
  const bool is_taken = GENERATE(false, true);
  game.must(is_taken ? "mv a.steplog moved.steplog; echo mine > a.steplog" : "mv a.steplog moved.steplog");
  game.play(200);
  CHECK(game.session->finish().verdict == (is_taken ? Verdict::error : Verdict::match));
  CHECK(replay_toy(game / "moved.steplog").steps_checked == 200);
  CHECK((is_taken ? read_text(game.log) == "mine\n" : replay_toy(game.log).steps_checked == 200));
}

TEST_CASE("a log keeps its permissions when it is compacted or turned over, even after it was moved") {
  ToyInPlay game(GENERATE(0U, 1U));
  game.must("chmod 600 a.steplog*");
  if (GENERATE(false, true)) game.must("mv a.steplog moved.steplog");
  game.play(400);
  REQUIRE(game.session->finish().verdict == Verdict::match);
  CHECK(game.must("stat -c %a a.steplog") == "600\n");
}

TEST_CASE(
    "a flight recorder does not remove the log of another recorder that has the name of its second file") {
  const Shell shell;
  Options options = toy_options();
  options.record = shell / "a.steplog.next";
  Session other(options);
  toy::World world{options.seed};
  other.start(world);
  shell.must("STEPLOG_RECORD=a.steplog toy keep=1 quit=20");
  play_toy(other, world, 30);
  CHECK(other.finish().verdict == Verdict::match);
  CHECK(replay_toy(options.record).steps_checked == 30);
}

TEST_CASE("a forked child leaves the log to its parent, and says that it records nothing") {
  ToyInPlay game(GENERATE(0U, 1U));
  const pid_t child = fork();
  if (child == 0) {
    game.session->mark("from the child");
    game.play(250);
    const Result result = game.session->finish();
    game.session.reset();
    _exit(result.verdict == Verdict::error && result.message.find("is a fork") != std::string::npos ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  game.play(200);
  CHECK(game.session->finish().verdict == Verdict::match);
  CHECK(replay_toy(game.log).verdict == Verdict::match);
  CHECK(read_log(game.log).entries.back().step.index == 199);
}

TEST_CASE("a child that outlives a crashed game does not keep its log locked") {
  const Shell shell;
  CHECK(shell.run("STEPLOG_RECORD=a.steplog toy keep=1 linger=10 kill=20").code == 128 + SIGKILL);
  // The child lets go of the log as soon as it first runs, which on a busy machine may be after the crash.
  // It lives for three seconds, so the tries must end well before that.
  shell.must("for try in $(seq 10); do STEPLOG_RECORD=a.steplog toy keep=1 && exit; sleep 0.1; done; exit 1");
}

TEST_CASE("an exception from saving the state stops the recording, and not the game") {
  const auto [fail, cause] = GENERATE(table<void (*)(), std::string>(
      {{[] { throw std::bad_alloc(); }, "memory ran out"},
       {[] { throw 5; }, "not a std::exception"},
       {[] { throw std::logic_error("no context"); }, "no context"},
       {[] { throw Error(Errc::misuse, "not registered"); }, "not registered"}}));
  const Shell shell;
  Session session({.game = "touchy", .clock = {60, 60}, .record = shell / "a.steplog"});
  Touchy state;
  session.start(state);
  for (int input = 0; state.steps < 10; session.end_step(state)) {
    session.begin_step(input);
    if (++state.steps == 6) state.on_save = fail;
  }
  CHECK_HAS(session.finish().message, cause);
  CHECK(session.finish().verdict == Verdict::error);
  CHECK(read_log(shell / "a.steplog").entries.size() == 6);
}

TEST_CASE("an exception from saving a stage stops the recording, and not the stage") {
  const Shell shell;
  Session session({.game = "touchy", .clock = {60, 60}, .record = shell / "a.steplog"});
  Touchy state;
  Stage stage = session.add_stage("touchy", state);
  session.start_stages();
  for (int input = 0; state.steps < 10;) {
    const std::uint64_t index = session.begin_step(input).index;
    REQUIRE(stage.begin_step(index, input));
    if (++state.steps == 6) state.on_save = [] { throw std::logic_error("no context"); };
    stage.end_step(index);
  }
  CHECK_THROWS_AS(session.snapshot(), std::logic_error);
  CHECK_HAS(session.finish().message, "no context; recording stopped");
  CHECK(read_log(shell / "a.steplog").entries.size() == 6);
}

TEST_CASE("what a game prints to a closed stream does not go into its log") {
  const Shell shell;
  shell.must("STEPLOG_RECORD=a.steplog toy noisy=1 >&-");
  CHECK(replay_toy(shell / "a.steplog").steps_checked == 100);
}

TEST_CASE("a message from the library does not kill a game whose error output has no reader") {
  const Shell shell;
  record_toy(shell / "a.steplog", 10);
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  close(ends[0]);
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGPIPE, SIG_DFL);
    dup2(ends[1], STDERR_FILENO);
    setenv("STEPLOG_REPLAY", (shell / "a.steplog").c_str(), 1);
    _exit(execl(STEPLOG_BINARY_DIR "/test-bin/toy", "toy", "wound=5", nullptr));
  }
  close(ends[1]);
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 1));
}

TEST_CASE("a flight recorder's next run keeps the permissions of the last, and goes through the same link") {
  const Shell shell;
  shell.must(
      "mkdir logs; ln -s logs/a.steplog link.steplog; STEPLOG_RECORD=link.steplog toy keep=1; chmod 600 "
      "logs/a.steplog");
  shell.must("STEPLOG_RECORD=link.steplog toy keep=1 quit=20; test -L link.steplog");
  CHECK(shell.must("stat -c %a logs/a.steplog logs/a.previous.steplog") == "600\n600\n");
  CHECK(replay_toy(shell / "logs/a.steplog").steps_checked == 20);
}

TEST_CASE("a log keeps its access list when it is compacted") {
  ToyInPlay game;
  if (game.run("setfacl -m u:12345:rw,g::- a.steplog").code != 0)
    return skip_test("this needs setfacl, and a file system with access lists");
  const std::string before = game.must("getfacl a.steplog");
  REQUIRE(game.session->finish().verdict == Verdict::match);
  CHECK(game.must("getfacl a.steplog") == before);
}

TEST_CASE("a chain that is too long for the stack stops the recording at any detail") {
  std::vector<Link> chain(2'000'000);
  const auto join = [&chain](std::size_t count) {
    for (std::size_t i = 1; i < count; ++i) chain[i - 1].next = &chain[i];
  };
  join(1000);
  const std::uint64_t before = hash_state(chain[0]);
  chain[999].value = 1;
  CHECK(hash_state(chain[0]) != before);

  const Shell shell;
  Session session({.game = "chain",
                   .clock = {60, 60},
                   .record = shell / "a.steplog",
                   .detail = GENERATE(Detail::hash, Detail::fields)});
  session.start(chain.back());
  join(chain.size());
  int input = 0;
  session.begin_step(input);
  session.end_step(chain[0]);
  CHECK(session.error().value().code() == Errc::limit);
}

TEST_CASE("a disk that is full from the start keeps no game from running") {
  const Shell shell;
  const char* game = GENERATE("toy", "toy keep=1");
  const Ran ran = shell.run(cat("(ulimit -f 0; STEPLOG_RECORD=a.steplog ", game, " abort=50 2>&1) | cat"));
  CHECK_HAS(ran.out, "the reactor melted");
  CHECK(shell.files().empty());
  CHECK_HAS(shell.run(cat("(ulimit -f 0; STEPLOG_RECORD=a.steplog ", game, " 2>&1) | cat")).out,
            "a.steplog: cannot write: File too large; recording stopped");
}

TEST_CASE("a flight recorder with nowhere to write keeps no game from running") {
  const Shell shell;
  CHECK_HAS(shell.run("STEPLOG_RECORD=none/a.steplog toy keep=1 abort=50").err, "the reactor melted");
  CHECK_LACKS(shell.run("STEPLOG_RECORD=none/a.steplog toy abort=50").err, "the reactor melted");
}

TEST_CASE("a game that dies again and again at its start does not push out the log of its crash") {
  const Shell shell;
  for (const int step : {1000, 0, 5, 0, 3, 2})
    REQUIRE(shell.run(cat("STEPLOG_RECORD=a.steplog toy keep=2 quit=5000 abort=", step)).code != 0);
  CHECK(read_log(shell / "a.crashed.steplog").entries.back().step.index == 1000);
  CHECK(read_log(shell / "a.previous.steplog").entries.back().step.index == 3);
  CHECK(read_log(shell / "a.steplog").entries.back().step.index == 2);
}

TEST_CASE("STEPLOG_OVERWRITE replaces a recording only if it says yes") {
  const auto [value, replaces] = GENERATE(table<std::string, bool>({{"1", true},
                                                                    {"'1 '", true},
                                                                    {"TRUE", true},
                                                                    {"0", false},
                                                                    {"false", false},
                                                                    {"No", false},
                                                                    {"maybe", false}}));
  const Shell shell;
  record_toy(shell / "a.steplog", 10);
  CHECK(shell.run(cat("STEPLOG_OVERWRITE=", value, " STEPLOG_RECORD=a.steplog toy")).code ==
        (replaces ? 0 : 2));
  CHECK(read_log(shell / "a.steplog").entries.size() == (replaces ? 100 : 10));
}

}  // namespace steplog::test
