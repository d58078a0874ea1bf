// Nothing that was skipped, stale or unchecked may pass in silence.

#include "log/v1/block.hpp"
#include "log/v1/record.hpp"
#include "support/shell.hpp"

namespace steplog::test {

TEST_CASE("a split replay does not hide an unhashed field that goes wrong in an earlier segment") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 3100 --keyframe-every 500 -o a.steplog");
  CHECK(shell.verdict("verify --split --jobs 2 --game 'toy timer=10' a.steplog", "diverged").at("step") ==
        3000);
}

TEST_CASE("a launcher that starts the game again does not hide the first run") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 50 -o a.steplog");
  const auto [script, expected] =
      GENERATE(table<std::string, std::string>({{"toy wound=5 || toy", "diverged"},
                                                {"toy abort=5 || toy", "error"},
                                                {"toy; toy wound=5; true", "error"}}));
  write_text(shell / "retry.sh", script);
  const Ran ran = shell.run("steplog verify --game 'sh retry.sh' a.steplog");
  CHECK(ran.code != 0);
  CHECK_HAS(ran.out, "started the game more than once");
  if (expected == "diverged") CHECK_HAS(ran.out, "difference at step 5");
}

TEST_CASE("the runs that are kept beside a report do not join the corpus") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 50 -o a.steplog");
  CHECK(shell.run("steplog verify --game 'toy wound=5' . --html report.html").code == 1);
  shell.verdict("verify --game toy .", "match");
  shell.verdict("verify --game toy report-runs", "diverged");
}

TEST_CASE("a log that is named twice or is missing takes no part in a vote") {
  const Shell shell;
  shell.must("for name in a b; do steplog record --game toy --seed 1 --steps 50 -o $name; done");
  shell.must("steplog record --game 'toy wound=5' --seed 1 --steps 50 -o wounded");
  CHECK_HAS(shell.run("steplog diff a b wounded").out, "odd one out");
  for (const char* logs : {"a wounded wounded", "a b missing"}) {
    const Ran ran = shell.run(cat("steplog diff ", logs));
    CHECK(ran.code != 0);
    CHECK_LACKS(ran.out, "odd one out");
  }
}

TEST_CASE("three logs match only if each pair does") {
  const Shell shell;
  shell.must(R"(steplog record --game toy --steps 200 --hash-every 100 -o sparse &&
                steplog record --game toy --steps 200 -o good && steplog record --game 'toy blip=50' --steps 200 -o bad)");
  shell.must("steplog diff sparse good && steplog diff sparse bad");
  for (const char* order : {"sparse good bad", "good sparse bad", "bad sparse good"}) {
    const Ran ran = shell.run(cat("steplog diff ", order));
    CHECK(ran.code == 1);
    CHECK_HAS(ran.out, "step 50");
  }
}

TEST_CASE("a shard is refused once a log has been recorded anew under the same name") {
  const Shell shell;
  shell.must(
      "mkdir logs && steplog record --game toy --steps 50 -o logs/1.steplog && cp logs/1.steplog "
      "logs/2.steplog");
  shell.must("steplog verify --game toy logs --shard 2/2 --json > 2.json");
  shell.must("steplog rerecord --game 'toy wound=3' logs/2.steplog");
  shell.must("steplog verify --game toy logs --shard 1/2 --json > 1.json");
  CHECK_HAS(shell.run("steplog report 1.json 2.json").err, "a shard of another corpus");
}

TEST_CASE("a folder is searched through links, and for names in capitals") {
  const Shell shell;
  shell.must(
      R"(mkdir logs other && steplog record --game toy --steps 9 -o logs/a.steplog && cp logs/a.steplog logs/B.STEPLOG &&
                cp logs/a.steplog other/c.steplog && ln -s ../other logs/more && ln -s ../logs other/back && ln -s gone logs/lost)");
  const Ran ran = shell.run("steplog verify --game toy logs");
  CHECK_HAS(ran.out, "3 recordings: 3 match");
  CHECK_HAS(ran.out, "logs/more/c.steplog");
  CHECK_HAS(ran.err, "logs/lost is a link to nothing");
}

TEST_CASE("two copies of a log whose block cannot be unpacked do not match") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 50 -o a.steplog");
  const auto file = FileSystem::real().open(shell / "a.steplog");
  RecordReader records(*file, default_max_snapshot_bytes);
  Buffer broken = encode_preamble();
  while (const auto record = records.next()) {
    Buffer payload(record->payload);
    if (record->kind == RecordKind::block) std::fill_n(payload.data() + payload.size() - 40, 40, 0xff);
    append_record(broken, record->kind, payload);
  }
  write_file(shell / "broken.steplog", broken);
  shell.verdict("diff broken.steplog broken.steplog", "damaged");
}

TEST_CASE("diff warns of a hash that never changes") {
  const Shell shell;
  shell.must("steplog record --game 'toy stage=4' --steps 50 -o a.steplog 2>&1");
  CHECK_HAS(shell.verdict("diff a.steplog a.steplog", "match").at("warnings").dump(), "never changes");
}

TEST_CASE("a run that fails before any result leaves no green report of an earlier run") {
  const Shell shell;
  shell.must("mkdir empty && steplog record --game toy --steps 9 -o a.steplog");
  const std::string failing =
      GENERATE("--game toy empty", "--game toy a.steplog --no-such-flag", "a.steplog");
  shell.must("steplog verify --game toy a.steplog --junit r.xml --html r.html");
  CHECK_HAS(read_text(shell / "r.xml"), R"(errors="0")");
  CHECK(shell.run("steplog verify --junit r.xml --html r.html " + failing).code == 2);
  CHECK_HAS(read_text(shell / "r.xml"), R"(errors="1")");
  CHECK_HAS(read_text(shell / "r.html"), "<title>steplog: error</title>");
}

TEST_CASE("trim takes a state that has no hash only if the next hash confirms it") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 400 --hash-every 100 -o a.steplog");
  const Ran wrong = shell.run("steplog trim a.steplog --from 160 --game 'toy wound=150' -o wrong.steplog");
  CHECK(wrong.code == 2);
  CHECK_HAS(wrong.err, "the game fails by the next hash, at step 199");
  CHECK_HAS(shell.run("steplog dump a.steplog --state 159 --game 'toy wound=150'").err,
            "may not be the recorded one");
  CHECK_HAS(shell.must("steplog trim a.steplog --from 160 --game toy -o right.steplog"),
            "matches the next hash");
  shell.verdict("verify --game toy right.steplog", "match");
}

}  // namespace steplog::test
