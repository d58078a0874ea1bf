#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <vector>

#include "steplog/detail/base/compiler.hpp"
#include "steplog/keys.hpp"
#include "steplog/random.hpp"

#if STEPLOG_HAS_CEREAL
#include <cereal/cereal.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#endif

namespace steplog {

/// The state of some keys or buttons for one step. A tap that falls between two steps is in `pressed` and in
/// `released`, but not in `down`.
template <class Button>
struct Buttons {
  /// Those that are held as the step begins.
  std::vector<Button> down;
  /// Those that went down since the step before.
  std::vector<Button> pressed;
  /// Those that came up since the step before.
  std::vector<Button> released;

  /// These return whether `button` is in the list of the same name.
  [[nodiscard]] bool is_down(Button button) const { return has(down, button); }
  [[nodiscard]] bool was_pressed(Button button) const { return has(pressed, button); }
  [[nodiscard]] bool was_released(Button button) const { return has(released, button); }

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(down), CEREAL_NVP(pressed), CEREAL_NVP(released));
  }
#endif
  friend bool operator==(const Buttons&, const Buttons&) = default;

 private:
  static bool has(const std::vector<Button>& set, Button button) {
    return std::find(set.begin(), set.end(), button) != set.end();
  }
};

/// The mouse and its buttons.
struct Mouse : Buttons<MouseButton> {
  /// The position in the window's logical pixels, from its top left corner.
  float x = 0, y = 0;
  /// The movement since the step before. It is reported even while the cursor is locked.
  float dx = 0, dy = 0;
  /// How far the wheel turned since the step before, in notches. Positive is to the right, and away from the
  /// player.
  float wheel_x = 0, wheel_y = 0;

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    Buttons::serialize(ar);
    ar(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(dx), CEREAL_NVP(dy), CEREAL_NVP(wheel_x),
       CEREAL_NVP(wheel_y));
  }
#endif
  friend bool operator==(const Mouse&, const Mouse&) = default;
};

/// One gamepad. Pads are only sampled, so their presses and releases come from comparing each sample with the
/// last.
struct Gamepad : Buttons<PadButton> {
  bool connected = false;
  /// The sticks, from -1 to 1. Positive is to the right, and down.
  float left_x = 0, left_y = 0, right_x = 0, right_y = 0;
  /// The triggers, from 0 to 1.
  float left_trigger = 0, right_trigger = 0;

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(connected));
    Buttons::serialize(ar);
    ar(CEREAL_NVP(left_x), CEREAL_NVP(left_y), CEREAL_NVP(right_x), CEREAL_NVP(right_y),
       CEREAL_NVP(left_trigger), CEREAL_NVP(right_trigger));
  }
#endif
  friend bool operator==(const Gamepad&, const Gamepad&) = default;
};

/// One thing that happened, for a game that needs to know the order. Only the members that belong to its
/// `type` are recorded.
struct Event {
  EventType type = EventType::key_press;
  Key key = Key::unknown;                  ///< For key events.
  MouseButton button = MouseButton::left;  ///< For button events.
  float x = 0, y = 0;                      ///< Where a button event happened, or how far the wheel turned.
  char32_t code_point = 0;                 ///< For text.

#if STEPLOG_HAS_CEREAL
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
#endif
  friend bool operator==(const Event&, const Event&) = default;
};

/// The state of the window or the terminal.
struct Window {
  /// The size in logical pixels. Each of those is `scale` pixels of the display.
  std::int32_t width = 640, height = 480;
  float scale = 1;
  bool focused = true;
  bool minimized = false;
  /// True for one step when the player closes the window, if the game has set `HostOptions::handles_close`.
  bool close_requested = false;

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(width), CEREAL_NVP(height), CEREAL_NVP(scale), CEREAL_NVP(focused), CEREAL_NVP(minimized),
       CEREAL_NVP(close_requested));
  }
#endif
  friend bool operator==(const Window&, const Window&) = default;
};

/// One monitor, in the logical pixels of the whole desktop.
struct Monitor {
  std::string name;
  std::int32_t x = 0, y = 0, width = 0, height = 0;
  /// In hertz, or 0 if it is not known.
  std::int32_t refresh_rate = 0;

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(name), CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(width), CEREAL_NVP(height),
       CEREAL_NVP(refresh_rate));
  }
#endif
  friend bool operator==(const Monitor&, const Monitor&) = default;
};

/// The monitors, and where the window is. It has no monitors unless the game asks for them, with
/// `HostOptions::reports_desktop`.
struct Desktop {
  std::vector<Monitor> monitors;
  /// The index of the monitor that has the window's center.
  std::int32_t monitor = 0;
  /// The window's top left corner, from that of this monitor.
  std::int32_t window_x = 0, window_y = 0;

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(monitors), CEREAL_NVP(monitor), CEREAL_NVP(window_x), CEREAL_NVP(window_y));
  }
#endif
  friend bool operator==(const Desktop&, const Desktop&) = default;
};

/// A file that was dropped on the window, and where. The log holds only the path, so read the file inside a
/// `capture`.
struct DroppedFile {
  std::string path;
  float x = 0, y = 0;

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(path), CEREAL_NVP(x), CEREAL_NVP(y));
  }
#endif
  friend bool operator==(const DroppedFile&, const DroppedFile&) = default;
};

/// All that a player did for one step. A game can use it as its input type, or make its own input from it.
struct Input {
  /// The most that one step holds. What comes beyond a limit is dropped, and the matching `overflow` flag is
  /// set.
  static constexpr std::size_t max_text = 32;
  static constexpr std::size_t max_events = 256;
  static constexpr std::size_t max_dropped_files = 16;

  Buttons<Key> keys;
  /// What was typed, as UTF-8. It has up to `max_text` code points.
  std::string text;
  bool text_overflow = false;
  Mouse mouse;
  std::array<Gamepad, 4> gamepads;
  /// What happened, in order. The other members stay right even if this list overflows.
  std::vector<Event> events;
  bool events_overflow = false;
  Window window;
  std::vector<DroppedFile> dropped_files;
  bool dropped_files_overflow = false;
  /// It is logged and hashed only if it has monitors, and Cereal's own archives never save it. So the logs,
  /// the hashes and the saves of a game that does not ask for it are those of release 1.
  Desktop desktop{};

  /// Turns the input of one step into a plausible input for the next. `steplog record --random` calls it.
  void randomize(Random& random);

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    // Unused pads at the end are left out, which keeps dumps and scripts short.
    const auto used =
        std::find_if(gamepads.rbegin(), gamepads.rend(), [](auto& pad) { return pad != Gamepad(); });
    std::vector<Gamepad> pads(gamepads.begin(), used.base());
    ar(CEREAL_NVP(keys), CEREAL_NVP(text), CEREAL_NVP(text_overflow), CEREAL_NVP(mouse),
       cereal::make_nvp("gamepads", pads), CEREAL_NVP(events), CEREAL_NVP(events_overflow),
       CEREAL_NVP(window), CEREAL_NVP(dropped_files), CEREAL_NVP(dropped_files_overflow));
    if constexpr (requires { ar.optional_member("desktop", desktop, false); })
      ar.optional_member("desktop", desktop, !desktop.monitors.empty());
    if constexpr (Archive::is_loading::value) take_loaded(std::move(pads));
  }
#endif
  friend bool operator==(const Input&, const Input&) = default;

 private:
  /// Throws `Errc::invalid_argument` if what was loaded is past a limit.
  void take_loaded(std::vector<Gamepad> pads);
  template <class Self>
  static auto bound_members(Self& input) {
    return std::tie(input.keys, input.text, input.text_overflow, input.mouse, input.gamepads, input.events,
                    input.events_overflow, input.window, input.dropped_files, input.dropped_files_overflow);
  }

 public:
  /// A structured binding gives the ten members before `desktop`, as it did in release 1.
  template <std::size_t index>
  auto& get() & {
    return std::get<index>(bound_members(*this));
  }
  template <std::size_t index>
  [[nodiscard]] const auto& get() const& {
    return std::get<index>(bound_members(*this));
  }
  template <std::size_t index>
  auto&& get() && {
    return std::move(get<index>());
  }
};

}  // namespace steplog

template <>
struct std::tuple_size<steplog::Input> : std::integral_constant<std::size_t, 10> {};
template <std::size_t index>
struct std::tuple_element<index, steplog::Input> {
  using type = std::remove_reference_t<decltype(std::declval<steplog::Input&>().get<index>())>;
};
