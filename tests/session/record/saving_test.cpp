// When a state is hashed or saved: at the end of a sparse log, and in a game that cannot always save.

#include <steplog/steplog.h>

#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

std::vector<std::uint64_t> steps_with_states(const Path& log) {
  std::vector<std::uint64_t> steps;
  for (const Entry& entry : read_log(log).entries) {
    if (entry.state() != nullptr && entry.hash) steps.push_back(entry.step.index);
  }
  return steps;
}

// A game in C whose state is a count of its steps, and which is in a menu from step 5 to step 24.
struct Counter {
  static int save(void* count, steplog_writer* writer) {
    const std::int32_t steps = *static_cast<std::int32_t*>(count);
    return steps > 5 && steps <= 25 ? 1 : steplog_write(writer, count, sizeof steps);
  }
  static int load(void* count, const void* bytes, std::size_t size) {
    if (size == sizeof(std::int32_t)) std::memcpy(count, bytes, size);
    return size == sizeof(std::int32_t) ? 0 : 1;
  }

  static std::string run(steplog_options options) {
    std::int32_t count = 0;
    char key = 0;
    const steplog_value state{sizeof state, &count, nullptr, sizeof count, nullptr, 0, save, load, nullptr};
    const steplog_value input{sizeof input, &key, nullptr, 1, nullptr, 0, nullptr, nullptr, nullptr};
    steplog_session* session = nullptr;
    REQUIRE(steplog_session_create(&options, &session) == STEPLOG_OK);
    REQUIRE(steplog_start(session, &state) == STEPLOG_OK);
    while (steplog_running(session) != 0 && count < 47) {
      REQUIRE(steplog_begin_step(session, &input, nullptr) == STEPLOG_OK);
      ++count;
      REQUIRE(steplog_end_step(session, &state) == STEPLOG_OK);
    }
    steplog_result result{};
    result.struct_size = sizeof result;
    REQUIRE(steplog_finish_with_state(session, &state, &result) == STEPLOG_OK);
    std::string said = cat(result.verdict, ' ', result.steps_checked);
    steplog_session_destroy(session);
    return said;
  }
};

}  // namespace

TEST_CASE("finish with the state ends a sparsely hashed log on a hash") {
  const Shell shell;
  Options options = toy_options();
  options.record = shell / "a.steplog";
  options.hash_every = 100;
  options.keep_last_seconds = GENERATE(0U, 2U);
  Session session(options);
  toy::World world(session.seed());
  session.start(world);
  play_toy(session, world, 199);
  REQUIRE(session.finish(world).verdict == Verdict::match);

  const Result same = replay_toy(options.record);
  CHECK(same.verdict == Verdict::match);
  CHECK_LACKS(same.message, "unchecked");
  const Result wounded = replay_toy(options.record, {.wound = 150});
  CHECK(wounded.verdict == Verdict::diverged);
  CHECK(wounded.step == 198U);
  CHECK(wounded.fields == Strings{"units[].hp"});
}

TEST_CASE("a keyframe waits until the game can save") {
  const Shell shell;
  Options options = toy_options();
  options.record = shell / "a.steplog";
  options.keyframe_every = 20;
  Session session(options);
  toy::World world(session.seed());
  session.start(world);
  play_toy(session, world, 30);
  session.set_can_save(false);
  play_toy(session, world, 75);
  session.set_can_save(true);
  play_toy(session, world, 90);
  CHECK(session.finish().message.empty());
  CHECK(steps_with_states(options.record) == std::vector<std::uint64_t>{19, 75, 79});
  CHECK(replay_toy(options.record).hashes_checked == 90);
}

TEST_CASE("a flight recorder turns over only when the game can save") {
  const Shell shell;
  Options options = toy_options();
  options.record = shell / "a.steplog";
  options.keep_last_seconds = 1;
  Session session(options);
  toy::World world(session.seed());
  session.start(world);
  session.set_can_save(false);
  play_toy(session, world, 500);
  session.set_can_save(true);
  play_toy(session, world, 600);
  CHECK(session.finish().verdict == Verdict::match);
  CHECK(LogReader(options.record).start().index == 501);
  CHECK(replay_toy(options.record).verdict == Verdict::match);
}

TEST_CASE("a game that never saves is told so, and cannot begin a log in the middle") {
  const Shell shell;
  Options options = toy_options();
  options.record = shell / "a.steplog";
  options.first_index = GENERATE(0U, 7U);
  Session session(options);
  toy::World world(session.seed());
  session.set_can_save(false);
  session.start(world);
  play_toy(session, world, 10);
  CHECK_HAS(session.finish().message, options.first_index == 0 ? "has no keyframes" : "cannot save now");
}

TEST_CASE("in C, a save that declines postpones the keyframe, and the last step gets a hash") {
  const Shell shell;
  const std::string log = shell / "a.steplog";
  steplog_options options = steplog_options_from_environment("counter", 60, 60);
  options.use_environment = 0;
  options.keyframe_every = 10;
  options.hash_every = 10;
  options.record = log.c_str();
  CHECK(Counter::run(options) == "match 0");
  CHECK(steps_with_states(log) == std::vector<std::uint64_t>{25, 29, 39});
  options.replay = std::exchange(options.record, nullptr);
  CHECK(Counter::run(options) == "match 47");
}

}  // namespace steplog::test
