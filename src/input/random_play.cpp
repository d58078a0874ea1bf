#include "steplog/input_collector.hpp"

namespace steplog {
namespace {

// How many steps a key stays up and stays down, on average.
struct Habit {
  Key key;
  std::uint64_t steps_up;
  std::uint64_t steps_down;
};

constexpr std::array<Habit, 13> habits{{{Key::w, 90, 35},
                                        {Key::a, 90, 35},
                                        {Key::s, 90, 35},
                                        {Key::d, 90, 35},
                                        {Key::up, 300, 25},
                                        {Key::left, 300, 25},
                                        {Key::down, 300, 25},
                                        {Key::right, 300, 25},
                                        {Key::space, 150, 8},
                                        {Key::left_shift, 500, 30},
                                        {Key::e, 700, 5},
                                        {Key::r, 900, 5},
                                        {Key::enter, 900, 5}}};

// A hand moves the mouse in strokes of whole pixels, and rests between them.
void move_mouse(const Input& last, Random& random, InputCollector& next) {
  float dx = last.mouse.dx;
  float dy = last.mouse.dy;
  const bool resting = dx == 0 && dy == 0;
  if (!resting && random.chance(1, 20)) return;
  if (random.chance(1, resting ? 25 : 12)) {
    dx = static_cast<float>(random.between(-12, 12));
    dy = static_cast<float>(random.between(-12, 12));
  }
  const float x = std::clamp(last.mouse.x + dx, 0.0F, static_cast<float>(std::max(last.window.width - 1, 0)));
  const float y =
      std::clamp(last.mouse.y + dy, 0.0F, static_cast<float>(std::max(last.window.height - 1, 0)));
  next.move_mouse(x, y, x - last.mouse.x, y - last.mouse.y);
}

}  // namespace

void Input::randomize(Random& random) {
  InputCollector next(*this);
  for (const Habit& habit : habits) {
    const bool down = keys.is_down(habit.key);
    if (random.chance(1, down ? habit.steps_down : habit.steps_up)) next.key(habit.key, !down);
  }
  move_mouse(*this, random, next);
  const auto click = [&](MouseButton button, std::uint64_t steps_up, std::uint64_t steps_down) {
    const bool down = mouse.is_down(button);
    const Mouse& now = next.peek().mouse;
    if (random.chance(1, down ? steps_down : steps_up)) next.button(button, !down, now.x, now.y);
  };
  click(MouseButton::left, 30, 90);
  click(MouseButton::right, 400, 8);
  if (random.chance(1, 600)) next.wheel(0, random.chance(1, 2) ? 1 : -1);
  *this = next.take();
}

}  // namespace steplog
