#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The names of keys, buttons and events. Logs, dumps and scripts hold these by name, so the numbers may
// change but the names may not.
// clang-format off
#define STEPLOG_DETAIL_KEYS(X) \
  X(unknown) X(a) X(b) X(c) X(d) X(e) X(f) X(g) X(h) X(i) X(j) X(k) X(l) X(m) X(n) X(o) X(p) X(q) X(r) X(s) \
  X(t) X(u) X(v) X(w) X(x) X(y) X(z) X(digit1) X(digit2) X(digit3) X(digit4) X(digit5) X(digit6) X(digit7) \
  X(digit8) X(digit9) X(digit0) X(enter) X(escape) X(backspace) X(tab) X(space) X(minus) X(equals) \
  X(left_bracket) X(right_bracket) X(backslash) X(non_us_hash) X(semicolon) X(apostrophe) X(grave) X(comma) \
  X(period) X(slash) X(caps_lock) X(f1) X(f2) X(f3) X(f4) X(f5) X(f6) X(f7) X(f8) X(f9) X(f10) X(f11) X(f12) \
  X(print_screen) X(scroll_lock) X(pause) X(insert) X(home) X(page_up) X(del) X(end) X(page_down) X(right) \
  X(left) X(down) X(up) X(num_lock) X(keypad_divide) X(keypad_multiply) X(keypad_minus) X(keypad_plus) \
  X(keypad_enter) X(keypad1) X(keypad2) X(keypad3) X(keypad4) X(keypad5) X(keypad6) X(keypad7) X(keypad8) \
  X(keypad9) X(keypad0) X(keypad_period) X(non_us_backslash) X(menu) X(left_control) X(left_shift) \
  X(left_alt) X(left_super) X(right_control) X(right_shift) X(right_alt) X(right_super)
#define STEPLOG_DETAIL_MOUSE_BUTTONS(X) X(left) X(middle) X(right) X(back) X(forward)
#define STEPLOG_DETAIL_PAD_BUTTONS(X) \
  X(south) X(east) X(west) X(north) X(back) X(guide) X(start) X(left_stick) X(right_stick) X(left_shoulder) \
  X(right_shoulder) X(up) X(down) X(left) X(right)
#define STEPLOG_DETAIL_EVENT_TYPES(X) X(key_press) X(key_release) X(button_press) X(button_release) X(wheel) X(text)
// clang-format on

namespace steplog {

#define STEPLOG_ENUMERATOR(name) name,
/// A key, named for its place on a US keyboard whatever the player's layout prints on it.
enum class Key : std::uint8_t { STEPLOG_DETAIL_KEYS(STEPLOG_ENUMERATOR) };
enum class MouseButton : std::uint8_t { STEPLOG_DETAIL_MOUSE_BUTTONS(STEPLOG_ENUMERATOR) };
/// A gamepad button, named for its place: `south` is A on one maker's pad and the cross on another's.
enum class PadButton : std::uint8_t { STEPLOG_DETAIL_PAD_BUTTONS(STEPLOG_ENUMERATOR) };
enum class EventType : std::uint8_t { STEPLOG_DETAIL_EVENT_TYPES(STEPLOG_ENUMERATOR) };
#undef STEPLOG_ENUMERATOR

// Each of the four enums gets `to_string`, which returns the name of an enumerator as text that is never
// freed, and the Cereal functions that save it by that name. Loading an unknown name throws
// `Errc::invalid_argument`.
#define STEPLOG_BY_NAME(Enum)                                                      \
  std::string_view to_string(Enum value);                                          \
  namespace detail {                                                               \
  void parse(std::string_view name, Enum& into);                                   \
  }                                                                                \
  template <class Archive>                                                         \
  std::string save_minimal(const Archive& /*ar*/, const Enum& value) {             \
    return std::string(to_string(value));                                          \
  }                                                                                \
  template <class Archive>                                                         \
  void load_minimal(const Archive& /*ar*/, Enum& value, const std::string& name) { \
    detail::parse(name, value);                                                    \
  }
STEPLOG_BY_NAME(Key)
STEPLOG_BY_NAME(MouseButton)
STEPLOG_BY_NAME(PadButton)
STEPLOG_BY_NAME(EventType)
#undef STEPLOG_BY_NAME

}  // namespace steplog
