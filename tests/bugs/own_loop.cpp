// Games that own their loop.

#include <chrono>

#include "bugs/game.hpp"

namespace {

struct Field {
  std::int64_t x = 0;
  std::int32_t flash = 0;
  steplog::Random random;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(flash), CEREAL_NVP(random));
  }
};

// The usual real-time loop. `render` comes once a frame, however many steps that had.
template <class Update, class Render>
int frame_loop(Field& field, Update update, Render render) {
  steplog::Session session(steplog::Options::from_environment("small", SmallGame::clock));
  session.start(field);
  auto last = std::chrono::steady_clock::now();
  while (session.running()) {
    const auto now = std::chrono::steady_clock::now();
    const auto elapsed_ns =
        static_cast<std::uint64_t>(std::chrono::nanoseconds(now - std::exchange(last, now)).count());
    for (std::uint32_t steps = session.offer_elapsed(elapsed_ns).steps; steps > 0; --steps) {
      Pad pad;
      update(session.begin_step(pad), elapsed_ns);
      session.end_step(field);
    }
    render();
  }
  return session.finish().exit_code();
}

// Movement goes by the frame's time, where it should go by the step's.
int frame_time(int /*argc*/, char** /*argv*/) {
  Field field;
  const auto update = [&](const Step& step, std::uint64_t elapsed_ns) {
    if (step.index >= 20) field.x += static_cast<std::int64_t>(elapsed_ns);
  };
  return frame_loop(field, update, [] {});
}

// The renderer counts down a flash that is part of the state.
int fade_in_render(int /*argc*/, char** /*argv*/) {
  Field field;
  const auto update = [&](const Step& step, std::uint64_t /*elapsed_ns*/) {
    field.random.next();
    if (step.index == 41) field.flash = 10;
  };
  return frame_loop(field, update, [&] { field.flash = std::max(field.flash - 1, 0); });
}

// As in many C games, the whole world is one global. That is no bug, but such a main cannot run twice.
int clean_global_world(int /*argc*/, char** /*argv*/) {
  static Field field;
  return frame_loop(
      field,
      [](const Step& /*step*/, std::uint64_t /*elapsed_ns*/) { field.x += field.random.between(0, 5); },
      [] {});
}

const bool added_own_loops = add_game("frame_time", frame_time) &&
                             add_game("fade_in_render", fade_in_render) &&
                             add_game("clean_global_world", clean_global_world);

}  // namespace
