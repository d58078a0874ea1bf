#include <any>
#include <steplog/detail/run/game_type.hpp>

#include "support/shell.hpp"

namespace steplog::test {
namespace {

// The commits are those of tests/games/commits.cpp.
constexpr int removes_distance = 7;
constexpr int last_commit = 8;
const std::string declared_moves =
    " --rename 'units[].hp=units[].health' --rename 'units[].x=units[].place.x'";

std::string at_commit(int commit, const std::string& more = "") {
  return cat("--game 'commits commit=", commit, ' ', more, "' ",
             commit == last_commit ? declared_moves + ' ' : "");
}

struct OldLogs : Shell {
  OldLogs() {
    must("mkdir logs && steplog record --game commits --random --steps 200 -o logs/whole.steplog");
    must("steplog trim --game commits logs/whole.steplog --from 55 -o logs/trimmed.steplog");
    must("commits --record logs/flight.steplog --keep-last 5 --random --steps 200");
  }

  Json results(const std::string& command, int code) const {
    const Ran ran = run(cat("steplog ", command, " logs --json"));
    INFO(command << '\n' << ran.all());
    REQUIRE(ran.code == code);
    REQUIRE(ran.json().at("results").size() == 3);
    return ran.json().at("results");
  }
};

Strings layout_of(const Json& result) {
  Strings changes;
  for (const Json& change : result.at("layout"))
    changes.push_back(cat(change.at("change").get<std::string>(), ' ', change.at("path").get<std::string>()));
  return changes;
}

}  // namespace

TEST_CASE_METHOD(OldLogs,
                 "through a series of commits, old logs pass each harmless one and find each regression") {
  for (int commit = 1; commit <= last_commit; ++commit) {
    for (const Json& result : results("verify --common-fields " + at_commit(commit), 0)) {
      INFO(commit << result.dump(1));
      CHECK(result.at("steps_checked") == 200 - result.at("first_step").get<int>());
      CHECK((result.at("common_fields").at("by_fingerprints") == 0) == (commit < removes_distance));
      CHECK((result.at("warnings").dump().find("weaker") == std::string::npos) ==
            (commit < removes_distance));
    }
    // In step 160 there are no shots, and in step 175 there are.
    for (const auto& [step, field] : {std::pair(160, "units[].hp"), std::pair(175, "shots[].age")}) {
      for (const Json& result :
           results("verify --common-fields " + at_commit(commit, cat("bug=", step)), 1)) {
        INFO(commit << result.dump(1));
        CHECK(result.at("step") == step);
        CHECK(paths_of(result) == Strings{field});
      }
    }
  }
}

TEST_CASE_METHOD(
    OldLogs, "the daily routine renews the logs at each harmless commit, and never blesses a regression") {
  for (int commit = 1; commit <= last_commit; ++commit) {
    must("rm -rf old && cp -r logs old");
    for (const Json& result : results("rerecord --if-equivalent " + at_commit(commit, "bug=175"), 1))
      CHECK(result.at("message") == "not renewed, since behavior changed at step 175");
    for (const Json& result : results("rerecord --dry-run " + at_commit(commit, "bug=175"), 0))
      CHECK_HAS(result.at("message").dump(), "behavior changed at step 175");
    must("diff -r logs old");
    for (const Json& result : results("rerecord --if-equivalent " + at_commit(commit), 0)) {
      CHECK_HAS(result.at("message").dump(), commit == last_commit ? "names only" : "layout only");
      CHECK(result.at("changed") == true);
    }
    results(cat("verify --game 'commits commit=", commit, "'"), 0);
  }
}

TEST_CASE_METHOD(
    OldLogs, "without the flag the verdict stays, and the report tells a harmless commit from a regression") {
  for (const Json& result : results("verify " + at_commit(5), 1)) {
    CHECK(result.at("verdict") == "start-differs");
    CHECK_THAT(
        layout_of(result),
        Catch::Matchers::UnorderedEquals(Strings{
            "field-added lives", "field-added units[].mana", "field-added shots[].bounces", "order state",
            "order units[]", "type units[].hp", "type score", "type shots[].speed", "type shots[].age"}));
    CHECK(result.at("common_fields").at("verdict") == "match");
    CHECK_HAS(result.at("message").dump(), "the shared fields match in ");
    CHECK_HAS(result.at("next").dump(), "--if-equivalent");
  }
  const Ran broken =
      run("steplog verify --reference commits --html a.html logs/trimmed.steplog " + at_commit(5, "bug=175"));
  CHECK(broken.code == 1);
  CHECK_HAS(broken.out, "the shared fields part at step 175");
  CHECK_HAS(broken.out, "shots[2].age  expected 3, actual 4");
  CHECK_HAS(broken.out, "loaded by name, with any new fields at their defaults (units[].mana, lives)");
  CHECK_LACKS(broken.out, "rerecord");
  CHECK_HAS(read_text(*this / "a.html"), "Changes of layout");
  verdict("verify --common-fields --reference commits --html b.html logs/whole.steplog " +
              at_commit(5, "bug=175"),
          "diverged");
  CHECK_HAS(read_text(*this / "b.html"), "the runs part at step 175");
}

TEST_CASE_METHOD(OldLogs, "a reference of any layout gives the values of the shared fields") {
  for (const char* reference : {"commits", "'commits commit=3'"}) {
    const Json result = verdict(cat("verify --common-fields logs/whole.steplog --reference ", reference, ' ',
                                    at_commit(last_commit, "bug=160")),
                                "diverged");
    REQUIRE(paths_of(result) == Strings{"units[#1].hp"});
    CHECK(result.at("fields")[0].at("actual") == result.at("fields")[0].at("expected").get<int>() - 1);
  }
  must("steplog record --game 'commits keyframes=32' --steps 200 -o keyframes.steplog");
  CHECK_HAS(
      verdict("verify --split --common-fields keyframes.steplog " + at_commit(2), "match").at("notes").dump(),
      "not split");
}

TEST_CASE_METHOD(OldLogs, "diff compares the fields that two logs share") {
  for (const int commit : {2, 3, 5, removes_distance}) {
    INFO(commit);
    must("steplog rerecord logs/whole.steplog --force -o good " + at_commit(commit));
    must("steplog rerecord logs/whole.steplog --force -o bad " + at_commit(commit, "bug=160"));
    const Json good = verdict("diff --common-fields logs/whole.steplog good", "match");
    CHECK(good.at("steps_checked") == 200);
    CHECK_HAS(good.at("common_fields").at("compared").dump(), "units[].x");
    CHECK_HAS(verdict("diff logs/whole.steplog good", "start-differs").at("message").dump(),
              "the shared fields match");
    // A signed number has another fingerprint once it is widened, so only the next saved state shows it.
    const bool is_widened = commit > 3;
    CHECK(good.at("common_fields").at("not_compared").contains("units[].hp") == is_widened);
    if (is_widened) continue;
    const Json bad = verdict("diff --common-fields logs/whole.steplog bad", "diverged");
    CHECK(bad.at("step") == 160);
    CHECK(paths_of(bad) == Strings{"units[].hp"});
    CHECK(verdict("diff logs/whole.steplog bad", "start-differs").at("common_fields").at("step") == 160);
  }
  must("steplog record --game commits --detail full --steps 200 -o a");
  must("steplog record --game 'commits commit=8 bug=160' --detail full --steps 200 -o b");
  CHECK(paths_of(verdict("diff --common-fields a b" + declared_moves, "diverged")) ==
        Strings{"units[#1].hp"});
}

TEST_CASE_METHOD(OldLogs, "inputs that were renamed or removed are the user's to declare") {
  const std::string log = " logs/whole.steplog";
  const Json by_position = verdict("verify --game 'commits fire=1'" + log, "match");
  CHECK_HAS(by_position.at("warnings").dump(), "input.shoot is given the log's values of input.fire");
  CHECK(verdict("verify --game 'commits fire=1' --rename input.fire=input.shoot" + log, "match")
            .at("warnings")
            .empty());
  CHECK(paths_of(verdict("verify --game 'commits fire=1' --removed input.fire" + log, "diverged")) ==
        Strings{"score"});

  CHECK_HAS(verdict("verify --game 'commits fire=3'" + log, "error").at("message").dump(), "--rename");
  must("steplog rerecord --if-equivalent --game 'commits fire=3' --rename input.fire=input.shoot -o renamed" +
       log);
  verdict("verify --game 'commits fire=3' renamed", "match");
  verdict("diff --common-fields --rename input.fire=input.shoot" + log + " renamed", "match");

  verdict("rerecord --game 'commits fire=2'" + log, "error");
  verdict("rerecord --if-equivalent --game 'commits fire=2' --removed input.fire" + log, "diverged");
  CHECK_HAS(must("steplog rerecord --game 'commits fire=2' --removed input.fire" + log),
            "behavior changed at step");
  verdict("verify --game 'commits fire=2'" + log, "match");

  for (const char* nonsense :
       {"--rename hp", "--rename 'units[].hp=health'", "--rename input.fire=shoot", "--removed 'units[]'",
        "--removed a --rename a=b", "--rename a=c --rename b=c"}) {
    INFO(nonsense);
    CHECK(run(cat("steplog verify --game commits ", nonsense, log)).code == 2);
  }
}

TEST_CASE_METHOD(OldLogs, "a mistyped rename is pointed out, and other commands say what to do") {
  const std::string log = " logs/whole.steplog";
  CHECK_HAS(verdict("verify --game 'commits fire=1' --rename input.fire=input.shot" + log, "error")
                .at("message")
                .dump(),
            "input.shot, but there is no such field");
  const std::string verify = "verify --common-fields " + at_commit(1);
  CHECK_HAS(verdict(verify + "--rename scor=points" + log, "match").at("warnings").dump(),
            "has no field 'scor'");
  CHECK(verdict(verify + "--rename points=score" + log, "match").at("warnings").empty());

  CHECK_HAS(run("steplog trim --from 9 -o late " + at_commit(1) + log).err, "rerecord --if-equivalent");
  const std::string minimize =
      "steplog minimize --reference commits -o least " + at_commit(1, "bug=60") + log;
  CHECK_HAS(run(minimize).err, "pass --common-fields");
  must(minimize + " --common-fields");
  CHECK(verdict("verify --common-fields least " + at_commit(1, "bug=60"), "diverged").at("step") == 60);
}

TEST_CASE_METHOD(OldLogs, "a log whose first state is not loaded as it was saved is never renewed") {
  const std::string before = read_text(*this / "logs/trimmed.steplog");
  const std::string command = "rerecord logs/trimmed.steplog " + at_commit(1, "forgets=1");
  CHECK(paths_of(verdict(command, "start-differs")) == Strings{"distance"});
  CHECK(read_text(*this / "logs/trimmed.steplog") == before);
  verdict(command + "--removed distance", "match");
}

TEST_CASE("C tables, C visitors and stages are judged by common fields, and are set up by the log's tags") {
  const Shell shell;
  const std::string way = GENERATE("table", "visit", "stages");
  const auto game = [&way](int commit, const char* bug = "") {
    return cat(" --game 'pond ", way, ' ', commit, ' ', bug, '\'');
  };
  shell.must("steplog record --steps 60 --tag depth=3 -o whole" + game(0));
  shell.must("steplog trim whole --from 25 -o trimmed" + game(0));
  CHECK_HAS(shell.must("steplog dump whole --state 10" + game(0)), "fish[0].x = 3");
  for (const std::string log : {"whole", "trimmed"}) {
    for (const int commit : {1, 2}) {
      INFO(way << ' ' << log << ' ' << commit);
      const Json harmless = shell.verdict("verify --common-fields " + log + game(commit), "match");
      CHECK((harmless.at("common_fields").at("by_fingerprints") == 0) == (commit == 1));
      CHECK(harmless.at("common_fields").at("not_compared").size() == (commit == 1 ? 0 : 1));
      const Json broken = shell.verdict("verify --common-fields " + log + game(commit, "44"), "diverged");
      CHECK(broken.at("step") == 44);
      CHECK(paths_of(broken) == Strings{"fish[].hp"});
    }
  }
}

TEST_CASE("a game whose constructor takes anything after the seed is given only the seed") {
  struct Asks {
    Asks(std::uint64_t /*seed*/, const Tags& /*tags*/) {}
  };
  struct TakesAnything {
    explicit TakesAnything(std::uint64_t /*seed*/, const std::any& /*setting*/ = {}) {}
  };
  STATIC_REQUIRE(ReadsTags<Asks>);
  STATIC_REQUIRE(!ReadsTags<TakesAnything>);
}

TEST_CASE("a game sets itself up by the tags of each log") {
  const Shell shell;
  shell.must("mkdir logs && steplog record --game commits --steps 30 -o logs/a.steplog");
  shell.must("steplog record --game commits --steps 30 --tag level=volcano_top -o logs/b.steplog");
  CHECK_HAS(shell.must("steplog dump logs/b.steplog --state 29 --game commits"), "#10");
  shell.must(
      "steplog verify --game commits logs && steplog rerecord --if-equivalent --game 'commits commit=1' "
      "logs");
  CHECK(shell.verdict("verify --game 'commits commit=1' logs/b.steplog", "match").at("tags").at("level") ==
        "volcano_top");
}

}  // namespace steplog::test
