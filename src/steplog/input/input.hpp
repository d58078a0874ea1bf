#pragma once

#include <algorithm>
#include <array>
#include <cereal/cereal.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <string>
#include <vector>

#include "steplog/base/random.hpp"
#include "steplog/input/names.hpp"

namespace steplog {

/// Keys or buttons. `down` is a sample, taken as the step begins. The other two cover the interval since
/// the step before, so a tap between two steps is pressed and released, and not down.
template <class Button>
struct Buttons {
  std::vector<Button> down;
  std::vector<Button> pressed;
  std::vector<Button> released;

  [[nodiscard]] bool is_down(Button button) const { return has(down, button); }
  [[nodiscard]] bool was_pressed(Button button) const { return has(pressed, button); }
  [[nodiscard]] bool was_released(Button button) const { return has(released, button); }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(down), CEREAL_NVP(pressed), CEREAL_NVP(released));
  }
  friend bool operator==(const Buttons&, const Buttons&) = default;

 private:
  static bool has(const std::vector<Button>& set, Button button) {
    return std::find(set.begin(), set.end(), button) != set.end();
  }
};

/// Positions are in the window's logical pixels, from its top left corner.
struct Mouse : Buttons<MouseButton> {
  float x = 0, y = 0;
  /// Summed since the step before. Movement goes on when the cursor is locked.
  float dx = 0, dy = 0;
  /// In notches, positive to the right and away from the player.
  float wheel_x = 0, wheel_y = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    Buttons::serialize(ar);
    ar(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(dx), CEREAL_NVP(dy), CEREAL_NVP(wheel_x),
       CEREAL_NVP(wheel_y));
  }
  friend bool operator==(const Mouse&, const Mouse&) = default;
};

/// A pad is only sampled: its presses and releases come from comparing one sample with the last.
struct Gamepad : Buttons<PadButton> {
  bool connected = false;
  /// From -1 to 1, positive to the right and down.
  float left_x = 0, left_y = 0, right_x = 0, right_y = 0;
  /// From 0 to 1.
  float left_trigger = 0, right_trigger = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(connected));
    Buttons::serialize(ar);
    ar(CEREAL_NVP(left_x), CEREAL_NVP(left_y), CEREAL_NVP(right_x), CEREAL_NVP(right_y),
       CEREAL_NVP(left_trigger), CEREAL_NVP(right_trigger));
  }
  friend bool operator==(const Gamepad&, const Gamepad&) = default;
};

/// Only the fields that its type names are recorded.
struct Event {
  EventType type = EventType::key_press;
  Key key = Key::unknown;                  ///< For key events.
  MouseButton button = MouseButton::left;  ///< For button events.
  float x = 0, y = 0;                      ///< Where a button event happened, or how far the wheel turned.
  char32_t code_point = 0;                 ///< For text.

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(type));
    if (type == EventType::key_press || type == EventType::key_release) {
      ar(CEREAL_NVP(key));
    } else if (type == EventType::text) {
      ar(CEREAL_NVP(code_point));
    } else {
      if (type != EventType::wheel) ar(CEREAL_NVP(button));
      ar(CEREAL_NVP(x), CEREAL_NVP(y));
    }
  }
  friend bool operator==(const Event&, const Event&) = default;
};

struct Window {
  /// In logical pixels; each is `scale` pixels of the display.
  std::int32_t width = 640, height = 480;
  float scale = 1;
  bool focused = true;
  bool minimized = false;
  /// On one step only, and only if the game has asked to handle it.
  bool close_requested = false;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(width), CEREAL_NVP(height), CEREAL_NVP(scale), CEREAL_NVP(focused), CEREAL_NVP(minimized),
       CEREAL_NVP(close_requested));
  }
  friend bool operator==(const Window&, const Window&) = default;
};

/// The path is information only: the file is not in the log. Read it inside a `capture`.
struct DroppedFile {
  std::string path;
  float x = 0, y = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(path), CEREAL_NVP(x), CEREAL_NVP(y));
  }
  friend bool operator==(const DroppedFile&, const DroppedFile&) = default;
};

/// All that a player did for one step.
struct Input {
  static constexpr std::size_t max_text = 32;
  static constexpr std::size_t max_events = 256;
  static constexpr std::size_t max_dropped_files = 16;

  Buttons<Key> keys;
  /// What was typed, as UTF-8: up to `max_text` code points.
  std::string text;
  bool text_overflow = false;
  Mouse mouse;
  std::array<Gamepad, 4> gamepads;
  /// In the order that they happened. The other fields stay right when this overflows.
  std::vector<Event> events;
  bool events_overflow = false;
  Window window;
  std::vector<DroppedFile> dropped_files;
  bool dropped_files_overflow = false;

  /// Turns one step's input into a plausible next one. `steplog record --random` calls it.
  void randomize(Random& random);

  template <class Archive>
  void serialize(Archive& ar) {
    // Unused pads at the end are left out, which keeps dumps and scripts short.
    const auto used =
        std::find_if(gamepads.rbegin(), gamepads.rend(), [](auto& pad) { return pad != Gamepad(); });
    std::vector<Gamepad> pads(gamepads.begin(), used.base());
    ar(CEREAL_NVP(keys), CEREAL_NVP(text), CEREAL_NVP(text_overflow), CEREAL_NVP(mouse),
       cereal::make_nvp("gamepads", pads), CEREAL_NVP(events), CEREAL_NVP(events_overflow),
       CEREAL_NVP(window), CEREAL_NVP(dropped_files), CEREAL_NVP(dropped_files_overflow));
    if constexpr (Archive::is_loading::value) take_loaded(std::move(pads));
  }
  friend bool operator==(const Input&, const Input&) = default;

 private:
  /// Throws `Errc::invalid_argument` if what was loaded is past a limit.
  void take_loaded(std::vector<Gamepad> pads);
};

}  // namespace steplog
