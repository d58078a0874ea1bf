#pragma once

// The window host. A game that includes this links `steplog::sdl`.

#include <array>

#include "steplog/terminal.hpp"

union SDL_Event;
struct SDL_Window;
struct _SDL_GameController;

namespace steplog::sdl {

/// Does all that `steplog::terminal::run` does, but plays the game and shows replays in a window. The
/// argument `--terminal` chooses the terminal instead. If no window can be opened, it prints why and returns
/// 2.
template <class Game>
int run(int argc, char** argv, detail::InspectBuild inspect = detail::inspect_build) {
  return detail::run_hosted(detail::hosted_type<Game>(inspect), detail::open_window, detail::open_terminal,
                            argc, argv);
}

/// Turns SDL's events into a `steplog::Input`, for a game that has a loop of its own. Pass every event to
/// `translate`, and call `take` once for each step. It reads events because a tap that is shorter than a
/// frame never shows in SDL's keyboard state. Destroy it before calling `SDL_Quit`.
class EventTranslator {
 public:
  /// `window` is asked for its size, and must outlive the translator. It may be null. Gamepads work only if
  /// SDL's game controller subsystem has been started.
  explicit EventTranslator(SDL_Window* window);
  EventTranslator(const EventTranslator&) = delete;
  EventTranslator& operator=(const EventTranslator&) = delete;
  ~EventTranslator();

  /// Takes in one event. Events that are not input, and those of another window, are ignored.
  void translate(const SDL_Event& event);
  /// Returns the input of one step, as `InputCollector::take` does.
  Input take() { return collector_.take(); }
  /// From now on the input has `desktop`, with the monitors and the window's place.
  void report_desktop();
  /// Asks the window for its size and its place now. Call it after moving or resizing the window, so that the
  /// next input shows the result even if the event is late.
  void measure_window();
  /// Returns the collector, for reporting input that does not come from SDL. It lasts as long as the
  /// translator.
  InputCollector& collector() { return collector_; }

 private:
  void window_event(const SDL_Event& event);
  void measure_desktop();
  void drop_file(const char* path);
  void open_pads();
  void open_pad(int device);
  void pad_event(const SDL_Event& event);

  SDL_Window* window_;
  bool reports_desktop_ = false;
  InputCollector collector_;
  std::array<_SDL_GameController*, 4> pads_{};
};

}  // namespace steplog::sdl
