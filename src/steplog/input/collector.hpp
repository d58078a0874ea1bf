#pragma once

#include "steplog/input/input.hpp"

namespace steplog {

/// Gathers what a host reports into the Input of the next step. A host cycle may run no step, or several:
/// whatever happened waits here until `take`, so each event reaches exactly one step.
class InputCollector {
 public:
  InputCollector();
  /// Starts from the samples of `last`: what is held, where the mouse is, the window.
  explicit InputCollector(Input last);

  /// A press of a key that is down, as from auto-repeat, and a release of one that is up, are ignored.
  void key(Key key, bool down);
  void button(MouseButton button, bool down, float x, float y);
  void move_mouse(float x, float y, float dx, float dy);
  void wheel(float x, float y);
  void text(std::string_view utf8);
  void drop_file(std::string path, float x, float y);

  /// The pad's present state; its `pressed` and `released` are ignored.
  /// Throws `Errc::invalid_argument` unless `slot` is 0 to 3.
  void gamepad(std::size_t slot, const Gamepad& sample);

  void resize(std::int32_t width, std::int32_t height, float scale);
  /// Losing focus releases every key and mouse button, since their releases would never arrive.
  void focus(bool focused);
  void minimize(bool minimized) { next_.window.minimized = minimized; }
  void request_close() { next_.window.close_requested = true; }

  /// What has been gathered so far.
  [[nodiscard]] const Input& peek() const { return next_; }
  /// The input of one step. Samples carry over to the next; events do not.
  Input take();

 private:
  void add(const Event& event);
  void start_interval();

  Input next_;
  std::size_t code_points_ = 0;
};

}  // namespace steplog
