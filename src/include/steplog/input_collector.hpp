#pragma once

#include "steplog/input.hpp"

namespace steplog {

/// Gathers what a window system reports into the Input of the next step. Use it to connect a window library
/// other than SDL. A frame may run no step or several, so events wait here until `take` is called, and each
/// one reaches exactly one step.
class InputCollector {
 public:
  /// Starts with nothing held.
  InputCollector();
  /// Starts with the held buttons, the mouse position and the window of `last`, but none of its events.
  explicit InputCollector(Input last);

  /// Reports that a key went down or came up. A press of a key that is already down, as from auto-repeat, is
  /// ignored. So is a release of a key that is up.
  void key(Key key, bool down);
  /// Reports that a mouse button went down or came up at (x, y).
  void button(MouseButton button, bool down, float x, float y);
  /// Reports that the mouse moved by (dx, dy), and is now at (x, y).
  void move_mouse(float x, float y, float dx, float dy);
  /// Reports that the wheel turned by so many notches.
  void wheel(float x, float y);
  /// Reports typed text, which is copied.
  void text(std::string_view utf8);
  /// Reports that a file was dropped at (x, y).
  void drop_file(std::string path, float x, float y);

  /// Reports the present state of a pad. The `pressed` and `released` of `sample` are ignored. Throws
  /// `Errc::invalid_argument` unless `slot` is 0 to 3.
  void gamepad(std::size_t slot, const Gamepad& sample);

  /// Reports the window's size in logical pixels, and how many display pixels each of those takes.
  void resize(std::int32_t width, std::int32_t height, float scale);
  /// Reports whether the window has the focus. Losing it releases every key and mouse button, because their
  /// real releases would never arrive.
  void focus(bool focused);
  /// Reports whether the window is minimized.
  void minimize(bool minimized) { next_.window.minimized = minimized; }
  /// Reports the monitors, and where the window is.
  void desktop(Desktop desktop) { next_.desktop = std::move(desktop); }
  /// Reports that the player wants to close the window.
  void request_close() { next_.window.close_requested = true; }

  /// Returns what has been gathered so far. The reference lasts as long as the collector, and shows later
  /// changes.
  [[nodiscard]] const Input& peek() const { return next_; }
  /// Returns the input of one step, and starts on the next. What is held carries over, but events do not.
  Input take();

 private:
  void add(const Event& event);
  void start_interval();

  Input next_;
  std::size_t code_points_ = 0;
};

}  // namespace steplog
