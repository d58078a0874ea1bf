// Games that use the C API, as an engine in the old style does.

#include <steplog/steplog.h>

#include <cstring>

#include "bugs/game.hpp"

namespace {

struct Monster {
  std::int32_t hp;
  std::int32_t timer;
};

const std::array<steplog_field, 3> monster_fields{{STEPLOG_MEMBER(Monster, hp, STEPLOG_I32, nullptr, 0),
                                                   STEPLOG_MEMBER(Monster, timer, STEPLOG_I32, nullptr, 0),
                                                   STEPLOG_END}};

steplog_value describe(void* data, const steplog_field* fields, std::size_t bytes) {
  steplog_value value{};
  value.struct_size = sizeof value;
  value.data = data;
  value.fields = fields;
  value.bytes = bytes;
  return value;
}

// `end_step` hands the state to the session, and whatever it does after that is outside the step.
template <class Tic, class EndStep>
int c_loop(Monster& monster, const Tic& tic, const EndStep& end_step) {
  const steplog_options options = steplog_options_from_environment("small", 60, 20);
  std::int8_t key = 0;
  const steplog_value input = describe(&key, nullptr, 1);
  const steplog_value state = describe(&monster, monster_fields.data(), 0);
  steplog_session* session = nullptr;
  if (steplog_session_create(&options, &session) != STEPLOG_OK ||
      steplog_start(session, &state) != STEPLOG_OK)
    return 2;
  for (int step = 0; steplog_running(session) != 0; ++step) {
    steplog_begin_step(session, &input, nullptr);
    ++monster.hp;
    tic(step);
    end_step(session, state, step);
  }
  steplog_result result{};
  result.struct_size = sizeof result;
  steplog_finish(session, &result);
  steplog_session_destroy(session);
  return result.exit_code;
}

void just_end(steplog_session* session, const steplog_value& state, int /*step*/) {
  steplog_end_step(session, &state);
}

// The one block of a pool first holds a pointer. Its next tenant is a monster whose timer is never set.
int pooled(bool calls_hooks) {
  Monster monster{};
  const std::unique_ptr<void, void (*)(void*)> block(std::malloc(64), std::free);
  const auto tic = [&](int step) {
    const void* link = &monster;
    if (step == 10) std::memcpy(block.get(), static_cast<const void*>(&link), sizeof link);
    if (step != 50) return;
    if (calls_hooks) steplog_fresh_block(block.get(), sizeof(Monster));
    std::memcpy(&monster.timer, block.get(), sizeof monster.timer);
  };
  return c_loop(monster, tic, just_end);
}

// A monster is read after it has gone back to its pool.
int freed_in_pool(int /*argc*/, char** /*argv*/) {
  Monster monster{};
  static Monster pool{};
  const auto tic = [&](int step) {
    if (step != 30) return;
    pool = {5, 6};
    steplog::freed_block(&pool, sizeof pool);
    monster.timer = pool.timer;
  };
  return c_loop(monster, tic, just_end);
}

int c_drawing(int /*argc*/, char** /*argv*/) {
  static Monster monster{};
  return c_loop(
      monster, [](int /*step*/) {},
      [](steplog_session* session, const steplog_value& state, int step) {
        steplog_end_step(session, &state);
        if (step == 50) ++monster.timer;
      });
}

// The state is handed in as a copy, which is freed before the next step.
int clean_c_copy(int /*argc*/, char** /*argv*/) {
  Monster monster{};
  return c_loop(
      monster, [](int /*step*/) {},
      [&](steplog_session* session, steplog_value state, int /*step*/) {
        const auto copy = std::make_unique<Monster>(monster);
        state.data = copy.get();
        steplog_end_step(session, &state);
      });
}

const bool added_c_games = add_game("hooked_pool", [](int, char**) { return pooled(true); }) &&
                           add_game("hidden_pool", [](int, char**) { return pooled(false); }) &&
                           add_game("freed_in_pool", freed_in_pool) && add_game("c_drawing", c_drawing) &&
                           add_game("clean_c_copy", clean_c_copy);

}  // namespace
