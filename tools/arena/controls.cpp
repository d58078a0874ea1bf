#include <algorithm>

#include "arena.hpp"

namespace arena {
namespace {

using steplog::Key;

// A tap between two steps is no longer down, and should still count.
float held(const steplog::Input& input, Key key) {
  return input.keys.is_down(key) || input.keys.was_pressed(key) ? 1 : 0;
}

Vec2 direction(const steplog::Input& input, Key up, Key left, Key down, Key right) {
  return {held(input, right) - held(input, left), held(input, down) - held(input, up)};
}

Vec2 stick(float x, float y) {
  constexpr float dead_zone = 0.25F;
  return within({x, y}, {}, dead_zone) ? Vec2() : Vec2{x, y};
}

// The window's size is part of the input, so this comes out the same on replay with no window at all.
Vec2 cursor_on_field(const steplog::Input& input) {
  const Vec2 window{static_cast<float>(std::max(input.window.width, 1)),
                    static_cast<float>(std::max(input.window.height, 1))};
  const float scale = std::min(window.x / field_size.x, window.y / field_size.y);
  return (Vec2{input.mouse.x, input.mouse.y} - window / 2) / scale + field_size / 2;
}

}  // namespace

Controls read_controls(const steplog::Input& input, Vec2 player_position) {
  using steplog::MouseButton;
  const steplog::Gamepad& pad = input.gamepads[0];
  Controls controls;
  controls.move = direction(input, Key::w, Key::a, Key::s, Key::d) + stick(pad.left_x, pad.left_y);
  if (length(controls.move) > 1) controls.move = normalized(controls.move);
  controls.fire =
      direction(input, Key::up, Key::left, Key::down, Key::right) + stick(pad.right_x, pad.right_y);
  if (input.mouse.is_down(MouseButton::left) || input.mouse.was_pressed(MouseButton::left)) {
    controls.fire = cursor_on_field(input) - player_position;
  }
  controls.bomb = input.keys.was_pressed(Key::space) || input.mouse.was_pressed(MouseButton::right) ||
                  pad.was_pressed(steplog::PadButton::south);
  return controls;
}

}  // namespace arena
