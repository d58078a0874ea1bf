#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "steplog/keys.hpp"

namespace steplog {

/// What limits the frame rate: `HostOptions::frame_cap`, the display, nothing, or both of the first two. The
/// step rate is not affected.
enum class Pacing { capped, vsync, uncapped, vsync_and_capped };
/// How the mouse cursor behaves. A locked cursor is hidden and cannot leave the window.
enum class Cursor { visible, hidden, locked };

/// What a visible cursor looks like. The pictures are the system's own.
enum class CursorShape {
  arrow,
  text,
  crosshair,
  hand,
  wait,
  move,
  resize_horizontal,
  resize_vertical,
  resize_rising,
  resize_falling,
  not_allowed
};

/// What a game wants of its window or terminal. To set these, give the game the member function
/// `void configure_host(HostOptions&) const`. It is called before the host opens and again on every frame, so
/// all but `width` and `height` can change during play.
struct HostOptions {
  /// The title of the window. It starts as the game's name.
  std::string title;
  /// The window's first size, in logical pixels.
  int width = 640;
  int height = 480;
  /// A terminal ignores this, and is always capped.
  Pacing pacing = Pacing::capped;
  /// The frames a second under `Pacing::capped` and `Pacing::vsync_and_capped`.
  std::uint32_t frame_cap = 60;
  Cursor cursor = Cursor::visible;
  /// The key that ends the game. The game never sees it. Set it to `std::nullopt` to have no such key.
  std::optional<Key> exit_key = Key::escape;
  /// If set, closing the window does not end the game. The game sees `window.close_requested` in its input,
  /// and must set `quit` itself.
  bool handles_close = false;
  /// Set this to end the game and close its log.
  bool quit = false;
  /// If set, the image that is drawn on has a pixel for each of a high-DPI screen's. The mouse stays in
  /// logical pixels, so multiply it by `window.scale` to place it in the image. Otherwise the two have the
  /// same units.
  bool high_dpi = false;

  // A terminal ignores the rest.
  CursorShape cursor_shape = CursorShape::arrow;
  /// Whether the input has `desktop`, with the monitors and the window's place. It also has that once the
  /// game has asked for a `position` or a `monitor`. It cannot be turned off again.
  bool reports_desktop = false;

  struct Size {
    int width, height;
    friend bool operator==(const Size&, const Size&) = default;
  };
  struct Position {
    int x, y;
    friend bool operator==(const Position&, const Position&) = default;
  };
  /// The player cannot make the window smaller than this, and neither can `size`.
  Size least_size{1, 1};
  /// These three are requests. The host acts when one of them changes, and the player is free to move the
  /// window afterwards. To ask for the same again, clear it for a frame. The system may refuse, and the next
  /// input shows what the game got.
  std::optional<Size> size{};
  /// The window's top left corner, from that of its monitor.
  std::optional<Position> position{};
  /// An index into `desktop.monitors`. Without a `position`, the window goes to the middle of that monitor.
  /// An index that is not there is ignored.
  std::optional<int> monitor{};
};

}  // namespace steplog
