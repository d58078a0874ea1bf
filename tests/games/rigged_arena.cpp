// arena in a window, with what a test cannot do from outside. --pad plays it with a virtual gamepad.
// --stubborn takes over Escape and closing, and goes through every cursor and pacing.

#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <steplog/sdl.hpp>

#include "arena.hpp"

namespace {

class RiggedArena : public arena::Arena {
 public:
  using Arena::Arena;
  static inline bool with_pad = false;

  void update(const steplog::Step& step, const Input& input, steplog::Context& context) {
    Arena::update(step, input, context);
    next_ = step.index + 1;
    close_requests_ += input.window.close_requested ? 1 : 0;
    if (with_pad) work_pad();
  }

  void configure_host(steplog::HostOptions& options) const {
    options.quit = with_pad ? next_ == 60 : close_requests_ == 2;
    if (with_pad) return;
    options.exit_key.reset();
    options.handles_close = true;
    options.cursor = static_cast<steplog::Cursor>(next_ / 3 % 3);
    options.pacing = static_cast<steplog::Pacing>(next_ / 5 % 4);
    options.frame_cap = next_ % 2 == 0 ? 30 : 120;
    if (close_requests_ == 1) options.title = "asked once";
  }

 private:
  void work_pad() {
    if (next_ == 10) {
      device_ = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX,
                                          SDL_CONTROLLER_BUTTON_MAX, 0);
      pad_ = SDL_JoystickOpen(device_);
    }
    if (next_ == 20) {
      SDL_JoystickSetVirtualAxis(pad_, SDL_CONTROLLER_AXIS_LEFTX, SDL_JOYSTICK_AXIS_MAX);
      SDL_JoystickSetVirtualButton(pad_, SDL_CONTROLLER_BUTTON_A, SDL_PRESSED);
    }
    if (next_ == 50) SDL_JoystickDetachVirtual(device_);
  }

  std::uint64_t next_ = 0;
  int close_requests_ = 0;
  int device_ = -1;
  SDL_Joystick* pad_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  RiggedArena::with_pad = argc > 1 && std::string_view(argv[1]) == "--pad";
  return steplog::sdl::run<RiggedArena>(argc, argv);
}
