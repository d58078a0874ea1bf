// What `check` says must be true: it raises no false alarm, and rules out only what it has varied.

#include "log/live_writer.hpp"
#include "log/reader.hpp"
#include "support/compiler.hpp"

namespace steplog::test {
namespace {

struct Checking : Shell {
  Json check(const std::string& game, std::string_view expected, int steps = 100) const {
    must(cat("steplog record --game '", game, "' --steps ", steps, " --force -o a.steplog 2>&1"));
    return verdict(cat("check --game '", game, "' a.steplog"), expected);
  }
};

bool rules_out(const Json& result, const char* cause) {
  const Json& causes = result.at("ruled_out");
  return std::find(causes.begin(), causes.end(), cause) != causes.end();
}

}  // namespace

TEST_CASE_METHOD(Checking, "timed waits and long reads of noise are no alarm, and the probe is kept") {
  const std::string game = GENERATE("bugs clean_waits", "bugs clean_noise");
  const Json result = check(game, "match");
  INFO(result.dump(1));
  for (const char* cause : {"wall-clock", "entropy", "thread-order", "uninitialized-memory"})
    CHECK(rules_out(result, cause));
}

TEST_CASE_METHOD(Checking, "check sees the heap of a game that runs on another allocator") {
  const std::string library = GENERATE("libmimalloc.so", "libjemalloc.so");
  if (is_sanitized || !run(cat("LD_PRELOAD=", library, " /bin/true")).err.empty())
    return skip_test("this needs a build with no sanitizer, and " + library);
  const auto causes = [&](const char* game) {
    must(cat("steplog record --game 'bugs ", game, "' --steps 70 --force -o a.steplog 2>&1"));
    return run(cat("LD_PRELOAD=", library, " steplog check --json --game 'bugs ", game, "' a.steplog"))
        .result();
  };
  CHECK(causes("pointer_set").at("causes") == Json{"address-order"});
  CHECK(causes("forgotten_member").at("causes") == Json{"uninitialized-memory"});
  const Json clean = causes("clean_lookups");
  CHECK((clean.at("verdict") == "match" && rules_out(clean, "address-order")));
}

TEST_CASE_METHOD(Checking, "a heap or a pool that the probe cannot see into is not ruled out") {
  const Json pool = check("bugs hidden_pool", "nondeterministic");
  CHECK(!rules_out(pool, "uninitialized-memory"));
  CHECK_HAS(pool.at("not_tried").at("uninitialized-memory").dump(), "hooks for fresh and freed blocks");
  CHECK_LACKS(run("steplog check --game 'bugs hidden_pool' a.steplog --only locale").out, "repeats itself");

  if (is_sanitized) return skip_test("the probe cannot be preloaded beside a sanitizer");
  const Json own = check("own_heap", "match");
  for (const char* cause : {"uninitialized-memory", "address-order"}) {
    CHECK(!rules_out(own, cause));
    CHECK_HAS(own.at("not_tried").at(cause).dump(), "goes past the probe");
  }
  CHECK(rules_out(own, "wall-clock"));
}

TEST_CASE("outside check, the allocator hooks leave a block alone") {
  std::array<char, 4> block{'k', 'e', 'p', 't'};
  fresh_block(block.data(), block.size());
  freed_block(block.data(), block.size());
  CHECK(std::string_view(block.data(), block.size()) == "kept");
}

TEST_CASE_METHOD(Checking, "a game that the probe disturbs is checked without it, and is not blamed") {
  if (is_sanitized) return skip_test("the probe cannot be preloaded beside a sanitizer");
  write_text(*this / "shy", "#!/bin/sh\nexec toy ${STEPLOG_PROBE:+wound=30}\n");
  must("chmod +x shy");
  const Json result = check("./shy", "match");
  CHECK_HAS(result.at("not_tried").at("wall-clock").dump(),
            "its plain runs agree with each other and not with the pinned one");
  CHECK(rules_out(result, "unsaved-state"));
}

TEST_CASE_METHOD(Checking,
                 "a state in C that is handed in as a copy is not watched, and the advice is for C") {
  const Json result = check("bugs clean_c_copy", "match");
  CHECK(!rules_out(result, "draw-changes-state"));
  CHECK_HAS(result.at("not_tried").at("unsaved-state").dump(), "steplog_value");
  CHECK_HAS(check("bugs c_drawing", "nondeterministic").at("findings")[0].at("fix").dump(),
            "steplog_end_step");
}

TEST_CASE_METHOD(Checking, "broken loading is found in a short log too") {
  const auto [game, steps] = GENERATE(table<std::string, int>(
      {{"broken_load", 5}, {"payday", 60}, {"late_bonus", 60}, {"short_combo", 300}}));
  CHECK(check("bugs " + game, "nondeterministic", steps).at("causes") == Json{"unsaved-state"});
}

TEST_CASE_METHOD(Checking, "a flag that tells a game to quit is not taken for state that it leaves behind") {
  if (is_sanitized) return skip_test("the probe cannot be preloaded beside a sanitizer");
  CHECK_HAS(check("bugs clean_quit_flag", "match").at("not_tried").at("process-state").dump(),
            "does not start afresh");
}

TEST_CASE_METHOD(Checking, "a build that differs is shown its calls to the less usual math functions") {
  must("steplog record --game 'bugs decibels' --steps 20 -o a.steplog");
  const std::string said = run("steplog check --game 'bugs decibels other' a.steplog").out;
  for (const char* function : {"log2 in", "log10 in", "exp2 in", "sinh in"}) CHECK_HAS(said, function);
}

TEST_CASE_METHOD(Checking,
                 "a game that dies before its first step gets that verdict, with or without the probe") {
  must("steplog record --game toy --steps 20 -o a.steplog");
  write_text(*this / "dies", "#!/bin/sh\necho no assets >&2; kill -ABRT $$\n");
  must("chmod +x dies");
  for (const char* game : {"./dies", "env -u LD_PRELOAD ./dies", "env -u LD_PRELOAD toy no_assets=1"}) {
    const Ran ran = run(cat("steplog check --game '", game, "' a.steplog"));
    CHECK(ran.code != 0);
    CHECK_HAS(ran.out, "no assets");
    CHECK_LACKS(ran.out, "no sign of");
  }
}

TEST_CASE_METHOD(Checking, "a saved state that is empty counts as none") {
  must("steplog record --game toy --steps 20 --keyframe-every 0 -o a.steplog");
  {
    LogReader log(*this / "a.steplog");
    LiveWriter writer(*this / "empty.steplog", log.header(), Existing::refuse);
    writer.note(0, {NoteKind::state, {}, {}});
    writer.start(0, log.start().hash, {});
    for (Entry entry; log.next(entry);) {
      writer.input(entry.step.index, entry.input);
      writer.done(entry.step.index, entry.hash, {});
    }
    writer.end(true);
  }
  verdict("check --game toy empty.steplog", "match");
}

}  // namespace steplog::test
