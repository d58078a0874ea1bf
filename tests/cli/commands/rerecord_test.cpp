#include "log/live_writer.hpp"
#include "log/reader.hpp"
#include "support/shell.hpp"

namespace steplog::test {

TEST_CASE("rerecord keeps inputs and captures, renews the hashes, and says what changed") {
  const Shell shell;
  shell.must(
      "mkdir logs && steplog record --game 'toy capture=10' --random --steps 100 --tag level=3 -o "
      "logs/long.steplog");
  shell.must("steplog record --game 'toy capture=10' --steps 20 -o logs/short.steplog && cp -r logs old");
  const std::string changed = "--game 'toy capture=10 wound=40' ";

  const std::string dry = shell.must("steplog rerecord --dry-run " + changed + "logs");
  CHECK_HAS(dry, "changed  logs/long.steplog: behavior changed at step 40; nothing was written");
  CHECK_HAS(dry, "units[].hp");
  CHECK_HAS(dry, "2 recordings: 1 changed, 1 unchanged");
  CHECK_HAS(dry, "unchanged  logs/short.steplog");
  shell.must("diff -r logs old");

  shell.must("steplog rerecord " + changed + "logs/long.steplog -o copy.steplog && diff -r logs old");
  shell.must("steplog rerecord " + changed +
             "logs && cmp copy.steplog logs/long.steplog && cmp logs/short.steplog old/short.steplog");
  CHECK(shell.verdict("verify " + changed + "logs/long.steplog", "match").at("tags").at("level") == "3");
  const std::string without_hashes = R"( --json | sed 's/"hash":"[0-9a-f]*"//')";
  CHECK(shell.must("steplog dump logs/long.steplog" + without_hashes) ==
        shell.must("steplog dump old/long.steplog" + without_hashes));
}

TEST_CASE("rerecord turns the log of a crash that is fixed into a passing one") {
  const Shell shell;
  REQUIRE(shell.run("steplog record --game 'toy abort=30' --random --steps 100 -o a.steplog").code == 1);
  CHECK_HAS(shell.must("steplog rerecord --game toy a.steplog"), "it was cut short");
  CHECK(shell.verdict("verify --game toy a.steplog", "match").at("steps_checked") == 31);
}

TEST_CASE("rerecord refuses a game that does not repeat or does not finish, and leaves the log alone") {
  const Shell shell;
  shell.must(
      "steplog record --game 'bugs clean_lookups' --steps 300 -o small && steplog record --game toy --steps "
      "50 -o toy.log");
  const std::string before = read_text(shell / "small") + read_text(shell / "toy.log");
  for (const char* game : {"device_seed", "pointer_set", "time_budget", "time_seed"}) {
    shell.verdict(cat("rerecord --game 'bugs ", game, "' small"), "nondeterministic");
  }
  shell.verdict("rerecord --game 'toy wound=3 abort=30' toy.log", "crashed");
  shell.verdict("rerecord --game 'toy wound=3 quit=30' toy.log", "exited-early");
  shell.verdict("rerecord --game toy small", "wrong-game");
  CHECK(shell.verdict("rerecord --game ./absent small", "error").at("next") == "steplog rerecord --help");
  CHECK(read_text(shell / "small") + read_text(shell / "toy.log") == before);
  CHECK(shell.files() == Strings{"small", "toy.log"});
}

TEST_CASE("a log of release 1 whose hash a fix has changed is told so, and pointed to rerecord") {
  const Shell shell;
  shell.must("steplog record --game 'bugs clean_own_queue' --steps 1 -o new.steplog");
  const auto verify_as_made_by = [&](const char* version) {
    LogReader log(shell / "new.steplog");
    Header header = log.header();
    header.build["steplog"] = version;
    {
      LiveWriter writer(shell / "a.steplog", header, Existing::replace);
      writer.start(0, hash_state(std::vector<std::int32_t>()), {});
      for (Entry entry; log.next(entry);) writer.input(entry.step.index, entry.input);
      writer.done(0, hash_state(std::vector<std::int32_t>{1}), {});
      writer.end(true);
    }
    return shell.verdict("verify --game 'bugs clean_own_queue' a.steplog", "start-differs");
  };
  CHECK(verify_as_made_by("2.0.0").at("warnings").empty());
  const Json old = verify_as_made_by("1.0.0");
  CHECK_HAS(old.at("warnings").dump(), "steplog 1 made this log");
  CHECK_HAS(old.at("warnings").dump(), "Orders");
  CHECK_HAS(old.at("next").dump(), "steplog rerecord");
  shell.must("steplog rerecord --game 'bugs clean_own_queue' a.steplog");
  shell.verdict("verify --game 'bugs clean_own_queue' a.steplog", "match");
}

TEST_CASE("rerecord says which captures are gone, and does not call a failure at exit nondeterminism") {
  const Shell shell;
  shell.must("steplog record --game 'toy capture=10' --steps 50 -o a.steplog");
  CHECK_HAS(shell.must("steplog rerecord --game toy a.steplog"),
            "the capture 'clock', so the new log lacks its 5 values");
  shell.verdict("rerecord --game 'toy wound=5 abort_at_exit=1' a.steplog", "crashed");
}

}  // namespace steplog::test
