#include "steplog/input_collector.hpp"

#include "base/text.hpp"

namespace steplog {
namespace {

template <class Button>
void insert(std::vector<Button>& set, Button button) {
  const auto place = std::lower_bound(set.begin(), set.end(), button);
  if (place == set.end() || *place != button) set.insert(place, button);
}

// Returns whether anything changed.
template <class Button>
bool set_down(Buttons<Button>& buttons, Button button, bool down) {
  if (buttons.is_down(button) == down) return false;
  down ? insert(buttons.down, button) : void(std::erase(buttons.down, button));
  insert(down ? buttons.pressed : buttons.released, button);
  return true;
}

template <class Button>
void forget_edges(Buttons<Button>& buttons) {
  buttons.pressed.clear();
  buttons.released.clear();
}

}  // namespace

InputCollector::InputCollector() = default;
InputCollector::InputCollector(Input last) : next_(std::move(last)) { start_interval(); }

void InputCollector::add(const Event& event) {
  if (next_.events.size() < Input::max_events) {
    next_.events.push_back(event);
  } else {
    next_.events_overflow = true;
  }
}

void InputCollector::key(Key key, bool down) {
  if (set_down(next_.keys, key, down))
    add({.type = down ? EventType::key_press : EventType::key_release, .key = key});
}

void InputCollector::button(MouseButton button, bool down, float x, float y) {
  move_mouse(x, y, 0, 0);
  if (!set_down<MouseButton>(next_.mouse, button, down)) return;
  add({.type = down ? EventType::button_press : EventType::button_release, .button = button, .x = x, .y = y});
}

void InputCollector::move_mouse(float x, float y, float dx, float dy) {
  next_.mouse.x = x;
  next_.mouse.y = y;
  next_.mouse.dx += dx;
  next_.mouse.dy += dy;
}

void InputCollector::wheel(float x, float y) {
  next_.mouse.wheel_x += x;
  next_.mouse.wheel_y += y;
  add({.type = EventType::wheel, .x = x, .y = y});
}

void InputCollector::text(std::string_view utf8) {
  while (!utf8.empty()) {
    const char32_t code_point = detail::take_code_point(utf8).value_or(U'\ufffd');
    if (++code_points_ <= Input::max_text) {
      detail::append_code_point(next_.text, code_point);
    } else {
      next_.text_overflow = true;
    }
    add({.type = EventType::text, .code_point = code_point});
  }
}

void InputCollector::drop_file(std::string path, float x, float y) {
  if (next_.dropped_files.size() < Input::max_dropped_files) {
    next_.dropped_files.push_back({std::move(path), x, y});
  } else {
    next_.dropped_files_overflow = true;
  }
}

void InputCollector::gamepad(std::size_t slot, const Gamepad& sample) {
  if (slot >= next_.gamepads.size()) {
    throw Error(Errc::invalid_argument, detail::cat("gamepad slot ", slot, ": the slots are 0 to 3"));
  }
  Gamepad& pad = next_.gamepads[slot];
  Buttons<PadButton> buttons = pad;
  Gamepad now = sample.connected ? sample : Gamepad();
  for (const PadButton button : pad.down) set_down(buttons, button, now.is_down(button));
  for (const PadButton button : now.down) set_down(buttons, button, true);
  static_cast<Buttons<PadButton>&>(now) = std::move(buttons);
  pad = std::move(now);
}

void InputCollector::resize(std::int32_t width, std::int32_t height, float scale) {
  next_.window.width = width;
  next_.window.height = height;
  next_.window.scale = scale;
}

void InputCollector::focus(bool focused) {
  next_.window.focused = focused;
  if (focused) return;
  while (!next_.keys.down.empty()) key(next_.keys.down.front(), false);
  while (!next_.mouse.down.empty()) button(next_.mouse.down.front(), false, next_.mouse.x, next_.mouse.y);
}

Input InputCollector::take() {
  Input taken = next_;
  start_interval();
  return taken;
}

void InputCollector::start_interval() {
  forget_edges(next_.keys);
  forget_edges<MouseButton>(next_.mouse);
  for (Gamepad& pad : next_.gamepads) forget_edges<PadButton>(pad);
  next_.mouse.dx = next_.mouse.dy = next_.mouse.wheel_x = next_.mouse.wheel_y = 0;
  next_.text.clear();
  next_.events.clear();
  next_.dropped_files.clear();
  next_.text_overflow = next_.events_overflow = next_.dropped_files_overflow = false;
  next_.window.close_requested = false;
  code_points_ = 0;
}

}  // namespace steplog
