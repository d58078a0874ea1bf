// A game with a loop of its own, a second window for its tools, and five gamepads. It prints what reaches it.

#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <cstdio>
#include <steplog/sdl.hpp>

namespace {

int count_pads(steplog::sdl::EventTranslator& translator) {
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) translator.translate(event);
  int connected = 0;
  for (const steplog::Gamepad& pad : translator.take().gamepads) connected += pad.connected ? 1 : 0;
  return connected;
}

// Runs until a key reaches the game.
void print_first_key(steplog::sdl::EventTranslator& translator) {
  for (SDL_Event event; SDL_WaitEvent(&event) != 0;) {
    if (event.type == SDL_KEYUP) std::fputs("a key was released\n", stderr);
    translator.translate(event);
    const steplog::Input input = translator.take();
    if (input.mouse.is_down(steplog::MouseButton::left)) std::puts("click");
    if (!input.keys.pressed.empty())
      return void(std::puts(input.keys.was_pressed(steplog::Key::g) ? "g" : "another key"));
  }
}

}  // namespace

int main() {
  SDL_Init(SDL_INIT_VIDEO | SDL_INIT_GAMECONTROLLER);
  steplog::sdl::EventTranslator translator(SDL_CreateWindow("game", 0, 0, 200, 200, 0));
  for (int pad = 0; pad < 5; ++pad)
    SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX,
                              SDL_CONTROLLER_BUTTON_MAX, 0);
  std::printf("%d pads\n", count_pads(translator));
  SDL_JoystickDetachVirtual(1);
  std::printf("%d pads\n", count_pads(translator));
  SDL_CreateWindow("tools", 300, 0, 200, 200, 0);
  print_first_key(translator);
}
