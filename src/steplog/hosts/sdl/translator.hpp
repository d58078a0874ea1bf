#pragma once

#include <array>

#include "steplog/input/collector.hpp"

union SDL_Event;
struct SDL_Window;
struct _SDL_GameController;

namespace steplog::sdl {

/// Makes a `steplog::Input` of SDL's events, for a game that has a loop of its own. Give it every event,
/// and `take` one input for each step. Destroy it before `SDL_Quit`.
///
/// It goes by events, since a tap shorter than a frame never shows in SDL's keyboard state.
class EventTranslator {
 public:
  /// Gamepads need SDL's game controller subsystem. `window` may be null.
  explicit EventTranslator(SDL_Window* window);
  EventTranslator(const EventTranslator&) = delete;
  EventTranslator& operator=(const EventTranslator&) = delete;
  ~EventTranslator();

  void translate(const SDL_Event& event);
  Input take() { return collector_.take(); }
  InputCollector& collector() { return collector_; }

 private:
  void window_event(const SDL_Event& event);
  void measure_window();
  void drop_file(const char* path);
  void open_pad(int device);
  void pad_event(const SDL_Event& event);

  SDL_Window* window_;
  InputCollector collector_;
  std::array<_SDL_GameController*, 4> pads_{};
};

}  // namespace steplog::sdl
