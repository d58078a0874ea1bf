#include "compare/finding.hpp"
#include "support/shell.hpp"

namespace steplog::test {
namespace {

// The seed of each recording chooses how this game goes wrong.
const std::string moody = "--game 'toy by_seed=1' --timeout 1 ";
const Pairs five_verdicts{{"good", "match"},
                          {"diverging", "diverged"},
                          {"crashing", "crashed"},
                          {"hanging", "timed-out"},
                          {"damaged", "damaged"}};

struct Corpus : Shell {
  Corpus() {
    must("mkdir -p logs/deep tmp");
    int seed = 0;
    for (const char* name : {"good", "diverging", "crashing", "deep/hanging", "damaged"}) {
      ++seed;
      must(cat("steplog record --game toy --random --steps ", 100 * seed, " --seed ", seed - 1, " -o logs/",
               name, ".steplog"));
    }
    must("printf X | dd of=logs/damaged.steplog bs=1 seek=3000 conv=notrunc");
  }
};

Pairs verdicts_in(const Json& report) {
  Pairs verdicts;
  for (const Json& result : report.at("results"))
    verdicts[Path(result.at("recording").get<std::string>()).stem()] = result.at("verdict");
  return verdicts;
}

}  // namespace

TEST_CASE_METHOD(Corpus, "a corpus gives its five verdicts in text, JSON, JUnit and HTML") {
  const Ran text =
      run("TMPDIR=$PWD/tmp steplog verify " + moody + "logs --junit report.xml --html report.html");
  CHECK(text.code == 2);
  CHECK(std::filesystem::is_empty(*this / "tmp"));
  CHECK(verdicts_in(run("steplog verify " + moody + "logs --json --jobs 1").json()) == five_verdicts);
  const std::string junit = must(R"(python3 -c 'import xml.etree.ElementTree as T
for case in T.parse("report.xml").iter("testcase"): print(case.get("name"), case[0].get("type", "match"))')");
  for (const auto& [name, expected] : five_verdicts) {
    const std::string path = cat(name == "hanging" ? "logs/deep/" : "logs/", name, ".steplog");
    CHECK_HAS(text.out, cat(expected, "  ", path, ": "));
    CHECK_HAS(junit, cat(path, ' ', expected, '\n'));
    CHECK_HAS(read_text(*this / "report.html"),
              expected == "match" ? cat("match</span></td><th>", path) : cat(expected, "</span> ", path));
  }
  CHECK(verdict("diff logs/diverging.steplog report-runs/diverging-*.steplog", "diverged").at("step") == 50);
  CHECK(lines_of(must("ls report-runs")).size() == 3);
  CHECK(run("steplog verify --game toy logs/good.steplog --html logs/good.steplog").code == 2);
}

TEST_CASE_METHOD(Corpus, "an interrupt leaves no process and no temporary file") {
  write_text(*this / "game", "#!/bin/sh\nsleep 1000 & echo $! $$ >> pids; exec toy hang=5\n");
  const Ran ran = run(R"sh(chmod +x game
    TMPDIR=$PWD/tmp env --default-signal=INT steplog verify --game ./game logs --jobs 2 >/dev/null & cli=$!
    until [ "$(wc -l < pids)" -ge 2 ]; do sleep 0.05; done 2>/dev/null
    kill -INT $cli; wait $cli; echo $?
    for pid in $(cat pids); do
      for i in $(seq 100); do grep -qs '^State:.[^Z]' /proc/$pid/status || continue 2; sleep 0.05; done; echo alive
    done; ls tmp)sh");
  CHECK(ran.out == "130\n");
}

TEST_CASE_METHOD(Corpus, "shards run under GNU parallel, and merge only if all are there") {
  const Ran ran = run("HOME=$PWD parallel --will-cite \"steplog verify " + moody +
                      "logs --json --shard {}/3 > shard{}.json\" ::: 1 2 3");
  INFO(ran.all());
  CHECK(verdicts_in(Json::parse(read_text(*this / "shard2.json"))) ==
        Pairs{{"good", "match"}, {"hanging", "timed-out"}});
  const Ran merged = run("steplog report shard?.json --json");
  CHECK(merged.code == 2);
  CHECK(verdicts_in(merged.json()) == five_verdicts);
  CHECK_HAS(run("steplog report shard1.json shard3.json").err, "shard 2/3 is missing");
  CHECK_HAS(run("steplog report shard?.json shard1.json").err, "shard 1 is given twice");
  CHECK_HAS(run(": > empty.json; steplog report shard1.json empty.json").err, "empty.json: not JSON");

  must("steplog verify --game toy logs/good.steplog --shard 3/3 --json > shard3.json");
  CHECK_HAS(run("steplog report shard?.json").err, "a shard of another corpus");
  CHECK(run("steplog verify --game toy logs --shard 0/3").code == 2);
}

TEST_CASE_METHOD(Corpus, "GitHub Actions gets annotations and a summary, in which a name stays text") {
  must(R"sh(mv logs/diverging.steplog "$(printf 'a,b\n::warning::<x>|%%.steplog')")sh");
  const Ran ran = run("GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md steplog verify " + moody +
                      "a,b* logs/good.steplog");
  REQUIRE(lines_of(ran.err).size() == 1);
  CHECK(ran.err.starts_with(
      R"(::error file=a%2Cb\x0a%3A%3Awarning%3A%3A<x>|%25.steplog,title=steplog diverged::)"));
  CHECK(ran.out.starts_with("::stop-commands::"));
  CHECK_HAS(read_text(*this / "summary.md"), "&#60;x&#62;&#124;&#37;&#46;steplog | **diverged** |");
}

TEST_CASE("diff takes two folders, or names the odd one of several logs") {
  const Shell shell;
  shell.must(
      "mkdir a && steplog record --game toy --steps 50 -o a/x.steplog && cp a/x.steplog a/y.steplog && cp -r "
      "a b");
  shell.must("steplog diff a b/");
  shell.must(
      "steplog record --game 'toy wound=7' --steps 50 -o b/y.steplog --force && cp a/x.steplog b/z.steplog");
  CHECK(verdicts_in(shell.run("steplog diff a b --json").json()) ==
        Pairs{{"x", "match"}, {"y", "diverged"}, {"z", "error"}});

  const Ran ran = shell.run("steplog diff b/y.steplog a/x.steplog a/y.steplog --json");
  CHECK(ran.code == 1);
  const Json odd = ran.json().at("results").at(0);
  CHECK((odd.at("other") == "b/y.steplog" && odd.at("odd_one_out") == true && odd.at("step") == 7));
  CHECK(shell.run("steplog diff a b/x.steplog").code == 2);
}

TEST_CASE("a recording that is split at its keyframes gets the verdict of the whole") {
  const Shell shell;
  shell.must("steplog record --game toy --random --steps 1000 --keyframe-every 100 -o a");
  const Json whole = shell.verdict("verify --split --jobs 2 --game toy a", "match");
  CHECK(whole.at("hashes_checked") == 1000);
  CHECK_HAS(whole.at("notes").dump(), "6 segments");
  CHECK_HAS(whole.at("warnings").dump(), "only a run without --split checks that");
  for (const int step : {299, 300, 999})
    CHECK(
        shell.verdict(cat("verify --split --jobs 2 --game 'toy blip=", step, "' a"), "diverged").at("step") ==
        step);
  CHECK_HAS(shell.verdict("verify --split --game 'toy stage=2' a", "match").at("notes").dump(), "not split");

  shell.must("steplog record --game 'bugs recomputed_cache' --steps 1000 --keyframe-every 100 -o b");
  shell.verdict("verify --split --jobs 2 --game 'bugs recomputed_cache' b", "nondeterministic");
}

TEST_CASE("in a browser, the HTML report shows hostile text as text") {
  const Shell shell;
  if (shell.run("command -v chromium").code != 0) {
    skip_test("this needs chromium: run tools/setup browser");
    return;
  }
  const std::string hostile = R"("><img src=x onerror=document.title=1><script>document.title=2<)";
  shell.must(cat("steplog record --game arena --random --seed 7 --steps 700 --tag '", hostile,
                 "/script>=</style><iframe>' -o '", hostile, ".steplog'"));
  REQUIRE(
      shell.run("steplog verify --game 'arena --bug' --reference arena *.steplog --html report.html").code ==
      1);
  const std::string page = shell.must(
      "HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run "
      "--disable-background-networking --disable-component-update "
      "--disable-sync --user-data-dir=$PWD/profile $([ $(id -u) = 0 ] && echo --no-sandbox) --dump-dom "
      "file://$PWD/report.html");
  CHECK_HAS(page, "<title>steplog: diverged</title>");
  CHECK_HAS(page, "&lt;script&gt;document.title=2&lt;/script&gt;=&lt;/style&gt;&lt;iframe&gt;");
  for (const char* injected : {"<script", "<iframe", "<img src=\"x\"", "http://", "https://"})
    CHECK_LACKS(page, injected);
  for (const char* shown : {"<summary>enemies</summary>", "1 ULP apart", "class=\"timeline\"",
                            "alt=\"difference\" src=\"data:image/png;base64,iVBOR"})
    CHECK_HAS(page, shown);
}

TEST_CASE("in GitHub Actions, no verb prints a recording's text as a command for the runner") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 3 --tag 'note=##[error]planted' -o a.steplog");
  const std::string out =
      shell.must(cat("GITHUB_ACTIONS=true steplog ",
                     GENERATE("info", "info --json", "verify --json --game toy"), " a.steplog"));
  CHECK_HAS(out, "error]planted");
  CHECK_LACKS(out, "##[");
  if (out.starts_with('{')) CHECK_HAS(Json::parse(out).dump(), "##[error]planted");
}

TEST_CASE("annotations and the summary keep within what GitHub shows, and say what is left out") {
  const Shell shell;
  shell.must(
      "mkdir logs && steplog record --game toy --steps 9 -o a && for i in $(seq 30); do ln a "
      "logs/$i.steplog; done");
  write_text(shell / "summary.md", std::string(1'043'000, 'x'));
  const Ran ran = shell.run(
      "GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md steplog verify --game 'toy wound=3' logs");
  CHECK(lines_of(ran.err).size() == 10);
  CHECK_HAS(ran.err, "21 more failures are left out");
  const std::string summary = read_text(shell / "summary.md");
  CHECK(summary.size() <= mebibyte);
  CHECK_HAS(summary.substr(1'043'000), "| **diverged** |");
  CHECK_HAS(summary.substr(1'043'000), "more are left out for lack of room");
}

}  // namespace steplog::test
