#include "cli/lines/tracing.hpp"
#include "compare/finding.hpp"
#include "support/compiler.hpp"
#include "support/shell.hpp"

namespace steplog::test {
namespace {

constexpr int at_start = -1;
// Where it shows depends on chance, on the machine, or on where the state was saved.
constexpr int any_step = -2;

struct Planted {
  std::string game;
  std::string cause;
  std::string field;
  int step;
};

const std::vector<Planted> planted{
    {"forgotten_member", "uninitialized-memory", "impact", 50},
    {"unset_local", "uninitialized-memory", "gold", 70},
    {"stale_reference", "uninitialized-memory", "experience", 33},
    {"pointer_set", "address-order", "soldiers[].hp", 60},
    {"pointer_hash", "address-order", "soldiers[].hp", 45},
    {"pointer_tie", "address-order", "soldiers[].hp", 25},
    {"aligned_order", "address-order", "order", 20},
    {"large_order", "address-order", "order", 20},
    {"stack_seed", "address-order", "salt", 35},
    {"hooked_pool", "uninitialized-memory", "timer", 50},
    {"freed_in_pool", "uninitialized-memory", "timer", 30},
    {"c_drawing", "draw-changes-state", "timer", 51},
    {"openat_seed", "entropy", "wind", 22},
    {"syscall_seed", "entropy", "wind", 22},
    {"arc4_seed", "entropy", "wind", 22},
    {"time_used", "wall-clock", "wind", 22},
    {"tick_count", "wall-clock", "wind", 22},
#ifdef __x86_64__
    {"cycle_count", "wall-clock", "wind", 22},
#endif
    {"unsaved_fuse", "unsaved-state", "craters", 220},
    {"recomputed_cache", "unsaved-state", "distance", any_step},
    {"hash_map_walk", "unsaved-state", "prices[]", any_step},
    {"static_ids", "process-state", "ids[]", 44},
    {"global_flag", "process-state", "coins", 80},
    {"sparks_in_draw", "draw-changes-state", "random.state", 0},
    {"seen_in_draw", "draw-changes-state", "monster_x", 90},
    {"fade_in_render", "draw-changes-state", "flash", 42},
    {"time_budget", "wall-clock", "score", 30},
    {"frame_budget", "wall-clock", "jobs_done", 20},
    {"weekend_bonus", "wall-clock", "score", 100},
    {"time_seed", "wall-clock", "random.state", at_start},
    {"frame_time", "wall-clock", "x", 20},
    {"libc_rand", "entropy", "wind", 15},
    {"device_seed", "entropy", "score", 64},
    {"match_id", "entropy", "score", at_start},
    {"rounding_mode", "float-mode", "", 75},
    {"libm_orbit", "cpu-math", "orbit", any_step},
    {"sum_as_finished", "thread-order", "total", any_step},
    {"split_by_cores", "thread-order", "total", 55},
    {"streamed_level", "thread-order", "total", any_step},
    {"jobs_in_c", "thread-order", "jobs_done", any_step},
    {"polled_job", "thread-order", "total", any_step},
    {"parsed_tuning", "locale", "gravity", at_start},
    {"pid_seed", "unknown", "wind", 12},
};

struct Bugs : Shell {
  Json check(const std::string& game, std::string_view expected = "nondeterministic",
             std::string_view more = "") const {
    must(cat("steplog record --game 'bugs ", game, "' --random --steps 300 --force -o a.steplog 2>&1"));
    return verdict(cat("check --game 'bugs ", game, "' a.steplog ", more), expected);
  }
};

// The line of tests/bugs/outside.cpp that has the comment "site: GAME".
std::size_t marked_line(const std::string& game) {
  const Strings lines = lines_of(read_text(source_path("tests/bugs/outside.cpp")));
  const auto found = std::find_if(lines.begin(), lines.end(), [&](const std::string& line) {
    return line.ends_with("// site: " + game);
  });
  return found == lines.end() ? 0 : static_cast<std::size_t>(found - lines.begin()) + 1;
}

}  // namespace

TEST_CASE_METHOD(Bugs, "each planted bug gets its own cause, field, step and call site") {
  const Planted bug = GENERATE(from_range(planted));
  INFO(bug.game);
  if (bug.cause == "cpu-math" && run("grep -qw fma /proc/cpuinfo").code != 0) {
    CHECK(check(bug.game, "match").at("not_tried").contains("cpu-math"));
    return skip_test("the cause cpu-math needs an x86 CPU with FMA");
  }
  const Json result = check(bug.game);
  INFO(result.dump(1));
  REQUIRE(result.at("causes") == Json::array({bug.cause}));
  if (bug.step != any_step) CHECK(result.at("step") == (bug.step == at_start ? Json() : Json(bug.step)));
  const Strings paths = paths_of(result);
  CHECK((bug.field.empty() || std::any_of(paths.begin(), paths.end(), [&](const std::string& path) {
           return FieldPath(path).general().text() == bug.field;
         })));

  const Json& finding = result.at("findings").at(0);
  if (bug.cause == "thread-order") CHECK_HAS(finding.at("evidence").dump(), " of 10 runs differed");
  if (bug.game == "unsaved_fuse") CHECK((finding.at("restored_at") > 20 && finding.at("restored_at") < 30));
  if (const std::size_t line = marked_line(bug.game); line != 0) {
    CHECK_HAS(finding.at("sites").dump(), cat("tests/bugs/outside.cpp:", line, '"'));
    CHECK_LACKS(finding.at("sites").dump(), "TimeBudget::update");
  }
  // Every cause but that of threads has a line in the game's own source.
  if (bug.cause != "thread-order" && !is_sanitized && tracing_obstacle().empty())
    CHECK_HAS(result.value("lines", Json::array({Json::object()}))[0].value("file", ""), "tests/bugs/");
  const Ran again = run(finding.at("command").get<std::string>());
  CHECK(again.code == 1);
  CHECK_HAS(again.out, cat("  ", bug.cause, ": "));
}

TEST_CASE_METHOD(Bugs, "two bugs give two causes") {
  const Json result = check("two_bugs");
  REQUIRE(result.at("causes") == Json{"entropy", "wall-clock"});
  CHECK(result.at("findings")[0].at("step") == 10);
  CHECK(result.at("findings")[1].at("step") == 150);
  CHECK(check("threads_and_clock").at("causes") == Json{"thread-order", "wall-clock"});
}

TEST_CASE_METHOD(Bugs, "clean games raise no alarm in 20 runs each") {
  const std::string game = GENERATE("clean_workers", "clean_profiler", "clean_lookups", "clean_captures",
                                    "clean_padding", "clean_global_world");
  INFO(game);
  for (int run = 0; run < 20; ++run) {
    must(cat("steplog record --game 'bugs ", game, "' --random --steps 100 --force -o a.steplog --seed ",
             run));
    REQUIRE(verdict(cat("check --game 'bugs ", game, "' a.steplog"), "match").at("ruled_out").size() >= 8);
  }
}

TEST_CASE_METHOD(Bugs, "what could not be tried is never passed") {
  const Json own_loop = check("clean_global_world", "match");
  for (const char* cause : {"unsaved-state", "process-state"}) {
    CHECK(own_loop.at("not_tried").contains(cause));
    CHECK_LACKS(own_loop.at("ruled_out").dump(), cause);
  }
  verdict("check --game 'bugs clean_global_world' a.steplog --only unsaved-state", "error");
  must("steplog record --game 'bugs device_seed' --steps 100 -o b.steplog");
  const Json unprobed =
      verdict("check --game 'env -u LD_PRELOAD bugs device_seed' b.steplog", "nondeterministic");
  CHECK(unprobed.at("causes") == Json{"unknown"});
  CHECK_HAS(unprobed.at("not_tried").at("entropy").dump(), "cannot be preloaded");
  CHECK(run("steplog check --game 'bugs device_seed' b.steplog --only gremlins").code == 2);
}

TEST_CASE("check finds no cause in a game that repeats, whether or not it matches, crashes or hangs") {
  const Shell shell;
  shell.must("steplog record --game arena --random --steps 600 -o arena.steplog");
  // A sanitizer keeps the heap from the probe, which leaves two causes untried.
  CHECK(shell.verdict("check --game arena arena.steplog", "match").at("ruled_out").size() >=
        (is_sanitized ? 8 : 10));
  shell.must("steplog record --game toy --random --steps 100 -o a.steplog");
  for (const auto& [fault, expected] :
       Pairs{{"wound", "diverged"}, {"abort", "crashed"}, {"hang", "timed-out"}, {"quit", "exited-early"}}) {
    const Json result =
        shell.verdict(cat("check --timeout 2 --game 'toy ", fault, "=60' a.steplog"), expected);
    CHECK(result.at("step") == 60);
    CHECK(result.at("causes").empty());
  }
}

TEST_CASE("of several builds, the odd one out is named") {
  const Shell shell;
  shell.must("steplog record --game 'toy wound=30' --random --steps 100 -o a.steplog");
  const Ran ran =
      shell.run("steplog check --game toy --game 'toy wound=30' --game toy_other_build a.steplog --json");
  const Json odd = ran.json().at("results").at(0);
  CHECK(ran.code == 1);
  CHECK(odd.at("build") == "toy wound=30");
  CHECK(odd.at("odd_one_out") == true);
  CHECK(odd.at("compared_with") == "toy");
  CHECK(odd.at("step") == 30);
  CHECK(odd.at("fields")[0].at("actual") == 39);
  CHECK(ran.json().at("results").at(1).at("odd_one_out") == false);
  CHECK_HAS(shell.run("steplog check --game toy --game toy --game 'toy_other_build wound=30' a.steplog").out,
            "signed in toy, unsigned in toy_other_build wound=30");
}

}  // namespace steplog::test
