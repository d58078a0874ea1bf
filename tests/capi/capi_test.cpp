#include <steplog/steplog.h>

#include <thread>

#include "archive/round_trip.hpp"
#include "support/compiler.hpp"

namespace steplog::test {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays)
struct CPoint {
  float x;
  std::int16_t hp;
};
struct CWorld {
  bool on;
  char name[8];
  double at[2];
  CPoint pair[2];
  int count;
  CPoint* points;
  std::uint8_t camera;
};

const steplog_field point_fields[] = {STEPLOG_MEMBER(CPoint, x, STEPLOG_F32, nullptr, 0),
                                      STEPLOG_MEMBER(CPoint, hp, STEPLOG_I16, nullptr, 0), STEPLOG_END};
const steplog_field c_world_fields[] = {
    STEPLOG_MEMBER(CWorld, on, STEPLOG_BOOL, nullptr, 0),
    STEPLOG_MEMBER(CWorld, name, STEPLOG_TEXT, nullptr, 0),
    STEPLOG_ARRAY(CWorld, at, STEPLOG_F64, nullptr, 0),
    STEPLOG_ARRAY(CWorld, pair, STEPLOG_STRUCT, point_fields, 0),
    STEPLOG_LIST(CWorld, points, STEPLOG_STRUCT, point_fields, STEPLOG_POINTER, count, 3),
    STEPLOG_MEMBER(CWorld, camera, STEPLOG_U8, nullptr, STEPLOG_UNHASHED),
    STEPLOG_END};
// NOLINTEND(modernize-avoid-c-arrays)

steplog_value as_bytes(void* data, std::size_t bytes) {
  return {sizeof(steplog_value), data, nullptr, bytes, nullptr, 1, nullptr, nullptr, nullptr};
}
steplog_value as_fields(void* data, const steplog_field* fields) {
  return {sizeof(steplog_value), data, fields, 0, nullptr, 1, nullptr, nullptr, nullptr};
}

#define REQUIRE_OK(call) REQUIRE(((call) == STEPLOG_OK ? "" : steplog_message()) == std::string())

struct CSession {
  CSession(const Path& log, bool records) {
    steplog_options options = steplog_options_from_environment("c", 60, 20);
    const std::array<const char*, 3> tags{"level", "dunes", nullptr};
    options.use_environment = 0;
    options.keyframe_every = 10;
    options.tags = tags.data();
    (records ? options.record : options.replay) = log.c_str();
    REQUIRE_OK(steplog_session_create(&options, &handle));
  }
  CSession(const CSession&) = delete;
  ~CSession() { steplog_session_destroy(handle); }

  [[nodiscard]] std::uint64_t index() const { return steplog_clock_index(steplog_session_clock(handle)); }
  steplog_result finish() const {
    steplog_result result{};
    result.struct_size = sizeof result;
    REQUIRE_OK(steplog_finish(handle, &result));
    return result;
  }

  steplog_session* handle = nullptr;
};

// The state is a number that each step adds its input and a captured value to.
void count_to(const CSession& session, const steplog_value& state, std::uint64_t end) {
  while (steplog_running(session.handle) != 0 && session.index() < end) {
    std::uint32_t input = steplog_replaying(session.handle) != 0 ? 0 : 2;
    std::uint32_t luck = 0;
    const steplog_value hands = as_bytes(&input, sizeof input);
    const steplog_value die = as_bytes(&luck, sizeof luck);
    REQUIRE_OK(steplog_begin_step(session.handle, &hands, nullptr));
    REQUIRE_OK(steplog_capture(
        session.handle, "die", &die,
        steplog_replaying(session.handle) != 0 ? +[](void*) { std::abort(); }
                                               : +[](void* into) { store_bytes(into, 1U); }));
    *static_cast<std::uint64_t*>(state.data) += input + luck;
    REQUIRE_OK(steplog_end_step(session.handle, &state));
  }
}

}  // namespace

TEST_CASE("C: the clock gives steps, and statuses with messages") {
  steplog_clock* clock = nullptr;
  steplog_clock_config config{60, 7, 4};
  CHECK(steplog_clock_create(&config, 0, &clock) == STEPLOG_NON_INTEGRAL_CADENCE);
  CHECK_HAS(steplog_message(), "do not divide");
  config.source_frames_per_second = 20;
  REQUIRE_OK(steplog_clock_create(&config, 7, &clock));
  steplog_plan plan{};
  steplog_step step{};
  CHECK(steplog_clock_next(clock, &step) == STEPLOG_MISUSE);
  REQUIRE_OK(steplog_clock_command_step(clock, &step));
  CHECK((step.index == 7 && step.source_frame == 2 && step.phase == 1 && step.dt_numerator == 1 &&
         step.dt_denominator == 60));
  REQUIRE_OK(steplog_clock_offer_elapsed(clock, 125'000'000, &plan));
  REQUIRE_OK(steplog_clock_next(clock, &step));
  CHECK((plan.steps == 4 && plan.dropped_steps == 3 && steplog_clock_blend(clock) == 0.5 &&
         steplog_clock_index(clock) == 9));
  steplog_clock_destroy(clock);
}

TEST_CASE("C: named fields hash as their C++ twins, and are loaded within their room") {
  const Shell shell;
  std::array<CPoint, 3> points{{{1, 2}, {NAN, 4}}};
  CWorld world{true, "ann", {0.5, -0.0}, {{5, 6}, {7, 8}}, 2, points.data(), 9};
  const steplog_value state = as_fields(&world, c_world_fields);
  using Twin = std::pair<float, std::int16_t>;
  std::uint64_t hash = 0;
  REQUIRE_OK(steplog_hash_state(&state, &hash));
  CHECK(hash ==
        hash_state(std::tuple(true, std::string("ann"), std::array{0.5, -0.0},
                              std::array{Twin(5, 6), Twin(7, 8)}, std::vector{Twin(1, 2), Twin(-NAN, 4)})));
  {
    const CSession session(shell / "a.steplog", true);
    REQUIRE_OK(steplog_start(session.handle, &state));
    REQUIRE_OK(steplog_begin_step(session.handle, &state, nullptr));
    REQUIRE_OK(steplog_end_step(session.handle, &state));
    session.finish();
  }
  CHECK_HAS(shell.must("steplog dump a.steplog --state 0"),
            "name = \"ann\"\nat = [0.5, -0.0]\npair[0].x = 5.0");
  CHECK_HAS(shell.must("steplog info a.steplog"), "dunes");

  std::vector<steplog_field> fields(std::begin(c_world_fields), std::end(c_world_fields));
  fields[4].count = GENERATE(3U, 1U);
  std::array<CPoint, 3> other_points{};
  CWorld other{};
  other.points = other_points.data();
  const steplog_value input = as_fields(&other, fields.data());
  const CSession replay(shell / "a.steplog", false);
  REQUIRE_OK(steplog_start(replay.handle, &state));
  REQUIRE_OK(steplog_begin_step(replay.handle, &input, nullptr));
  REQUIRE_OK(steplog_end_step(replay.handle, &input));
  CHECK_HAS(replay.finish().message,
            fields[4].count == 3 ? "1 hash compared" : "points: there is room for 1 element");
  CHECK(other.camera == (fields[4].count == 3 ? 9 : 0));
}

TEST_CASE("C: a checksum with save and load, or plain bytes, is recorded, rewound, sought and checked") {
  const Shell shell;
  std::uint64_t count = 0;
  steplog_value state = as_bytes(&count, sizeof count);
  if (GENERATE(true, false)) {
    state = {sizeof state,
             &count,
             nullptr,
             0,
             [](void* data) { return 31 * load_bytes<std::uint64_t>(data); },
             0,
             [](void* data, steplog_writer* writer) { return steplog_write(writer, data, 8); },
             [](void* data, const void* bytes, std::size_t size) {
               return size == 8 && std::memcpy(data, bytes, size) != nullptr ? 0 : 1;
             },
             nullptr};
  }
  const CSession session(shell / "a.steplog", true);
  REQUIRE_OK(steplog_start(session.handle, &state));
  count_to(session, state, 30);
  count = 60;
  REQUIRE_OK(steplog_rewind(session.handle, 20, &state));
  REQUIRE_OK(steplog_mark(session.handle, "again"));
  count_to(session, state, 40);
  CHECK(steplog_save_log(session.handle, (shell / "a.steplog").c_str()) == STEPLOG_EXISTS);
  CHECK((steplog_recording(session.handle) == 1 && steplog_recording_error(session.handle) == STEPLOG_OK));
  CHECK(session.finish().exit_code == 0);

  count = 0;
  const CSession replay(shell / "a.steplog", false);
  REQUIRE_OK(steplog_start(replay.handle, &state));
  REQUIRE_OK(steplog_seek(replay.handle, 35, &state));
  CHECK((replay.index() == 30 && count == 90));
  count_to(replay, state, 35);
  ++count;
  count_to(replay, state, 40);
  const steplog_result result = replay.finish();
  CHECK((result.verdict == std::string("diverged") && result.has_step == 1 && result.step == 35 &&
         result.exit_code == 1));
  CHECK((result.fields[0] == std::string(state.bytes != 0 ? "bytes[]" : "checksum") &&
         result.fields[1] == nullptr));
}

TEST_CASE("C: a stage runs on its own thread, and is stopped and restored") {
  const Shell shell;
  const CSession session(shell / "a.steplog", true);
  std::uint64_t sum = 0;
  const steplog_value state = as_bytes(&sum, sizeof sum);
  steplog_stage* stage = nullptr;
  REQUIRE_OK(steplog_add_stage(session.handle, "adder", &state, &stage));
  REQUIRE_OK(steplog_start_stages(session.handle));
  std::string saved;
  REQUIRE_OK(steplog_snapshot(
      session.handle,
      [](void* into, const void* bytes, std::size_t size) {
        *static_cast<std::string*>(into) = text_of(bytes_at(bytes, size));
      },
      &saved));
  steplog_status last = STEPLOG_OK;
  std::thread worker([&] {
    std::uint64_t input = 0;
    const steplog_value hands = as_bytes(&input, sizeof input);
    for (std::uint64_t index = 0;
         (last = steplog_stage_begin_step(stage, index, &hands, nullptr)) == STEPLOG_OK; ++index) {
      sum += input;
      steplog_stage_end_step(stage, index);
    }
  });
  for (std::uint64_t input = 1; input <= 10 && steplog_can_begin_step(session.handle) != 0; ++input) {
    const steplog_value hands = as_bytes(&input, sizeof input);
    REQUIRE_OK(steplog_begin_step(session.handle, &hands, nullptr));
  }
  REQUIRE_OK(steplog_wait_for_stages(session.handle, UINT64_MAX));
  REQUIRE_OK(steplog_stop_stages(
      session.handle, [](void* thread) { static_cast<std::thread*>(thread)->join(); }, &worker));
  CHECK((sum == 55 && last == STEPLOG_STOPPED));
  CHECK(steplog_restore(session.handle, saved.data(), saved.size() - 1) == STEPLOG_DAMAGED);
  REQUIRE_OK(steplog_restore(session.handle, saved.data(), saved.size()));
  CHECK((sum == 0 && session.index() == 0));
}

TEST_CASE("C: mistakes give a status, and no exception comes out") {
  const Shell shell;
  const CSession session(shell / "a.steplog", true);
  const auto refusal = [&](const steplog_value& state) {
    return cat(steplog_start(session.handle, &state), ' ', steplog_message());
  };
  CPoint point{};
  CHECK(steplog_start(nullptr, nullptr) == STEPLOG_INVALID_ARGUMENT);
  CHECK(steplog_running(nullptr) == 0);
  CHECK_HAS(refusal({}), "4 a steplog_value has a struct_size of 0");
  CHECK_HAS(refusal(as_bytes(&point, 0)), "4 a steplog_value needs just one of");
  const steplog_value throwing{sizeof(steplog_value),
                               nullptr,
                               nullptr,
                               0,
                               [](void*) -> std::uint64_t { throw 1; },
                               0,
                               nullptr,
                               nullptr,
                               nullptr};
  std::uint64_t hash = 0;
  CHECK(steplog_hash_state(&throwing, &hash) == -2);
  CHECK_HAS(steplog_message(), "a callback threw");
  const std::array<steplog_field, 2> wrong{
      {STEPLOG_MEMBER(CPoint, hp, STEPLOG_I32, nullptr, 0), STEPLOG_END}};
  CHECK_HAS(refusal(as_fields(&point, wrong.data())),
            "4 the field 'hp' takes 2 bytes, which its type does not");
  const std::array<steplog_field, 2> not_single{
      {STEPLOG_MEMBER(CWorld, pair, STEPLOG_STRUCT, point_fields, 0), STEPLOG_END}};
  CHECK_HAS(refusal(as_fields(&point, not_single.data())), "an array needs STEPLOG_ARRAY");
  const steplog_value good = as_fields(&point, point_fields);
  CHECK(steplog_end_step(session.handle, &good) == STEPLOG_MISUSE);

  // As a program that was built with a later header would pass it.
  struct {
    steplog_value known;
    std::uint64_t added;
  } newer{good, 1};
  newer.known.struct_size = sizeof newer;
  CHECK_HAS(refusal(newer.known), "10 a steplog_value uses a member that needs a newer steplog");
  newer.added = 0;
  REQUIRE_OK(steplog_start(session.handle, &newer.known));

  write_text(shell / "plain.cpp", "#include <steplog/steplog.h>\n");
  shell.must(compiler() + " -fno-exceptions -fno-rtti -Wall -Wextra -Werror -fsyntax-only plain.cpp");
}

TEST_CASE("a game in C and one in Python record, verify each other, and are diffed by field") {
  const Shell shell;
  shell.must("STEPLOG_RECORD=c.steplog example_c_game && STEPLOG_RECORD=c-bug.steplog example_c_game --bug");
  CHECK(shell.verdict("verify --game example_c_game c.steplog", "match").at("steps_checked") == 600);
  CHECK(paths_of(shell.verdict("diff c.steplog c-bug.steplog", "diverged")) == Strings{"drops[].y"});
  CHECK(paths_of(shell.verdict("verify --game 'example_c_game --bug' --reference example_c_game c.steplog",
                               "diverged")) == Strings{"drops[2].y"});
  shell.must(
      "steplog trim c.steplog --from 300 --game example_c_game -o late.steplog && steplog verify --game "
      "example_c_game late.steplog");
  shell.must("steplog record --game example_c_game --random --steps 300 -o random.steplog");
  if (is_sanitized) return skip_test("Python cannot load a library that is built with a sanitizer");
  shell.verdict("check --game example_c_game random.steplog", "match");

  write_text(shell / "drops",
             cat("#!/bin/sh\nSTEPLOG_LIBRARY=", shell_word(STEPLOG_BINARY_DIR),
                 "/src/libsteplog_c.so exec python3 -B ",
                 shell_word(source_path("tools/examples/python/drops.py").string()), " \"$@\"\n"));
  shell.must(
      "chmod +x drops && STEPLOG_RECORD=py.steplog ./drops && STEPLOG_RECORD=py-bug.steplog ./drops --bug");
  shell.verdict("verify --game ./drops py.steplog", "match");
  shell.verdict("verify --game ./drops random.steplog", "match");
  shell.verdict("diff c.steplog py.steplog", "match");
  const Json bug = shell.verdict("diff py.steplog py-bug.steplog", "diverged");
  CHECK((bug.at("step") == 200 && paths_of(bug) == Strings{"score"}));
}

TEST_CASE("the Python example hashes inherited fields") {
  if (is_sanitized) return skip_test("Python cannot load a library that is built with a sanitizer");
  const Shell shell;
  write_text(shell / "fields.py", R"(import ctypes as c, steplog
class Body(c.Structure): _fields_ = [("x", c.c_float)]
class Ship(Body): _fields_ = [("hp", c.c_int32)]
print([field.name for field in c.cast(steplog.table_of(Ship), c.POINTER(steplog.Field))[:3]]))");
  CHECK(shell.must(cat("STEPLOG_LIBRARY=", shell_word(STEPLOG_BINARY_DIR), "/src/libsteplog_c.so PYTHONPATH=",
                       shell_word(source_path("tools/examples/python").string()), " python3 -B fields.py")) ==
        "[b'x', b'hp', None]\n");
}

}  // namespace steplog::test
