// A Box2D game that owns its window and its loop. Play it with STEPLOG_RECORD=run.steplog, and quit with
// Escape.

#include <SDL.h>

#include <cstdio>
#include <steplog/sdl.hpp>

#include "scene.hpp"

namespace {

void step(steplog::Session& session, crates::Scene& scene, steplog::Input input) {
  scene.update(session.begin_step(input), input);
  session.end_step(scene);
}

void play(steplog::Session& session, crates::Scene& scene) {
  steplog::Image image(640, 480);
  SDL_Init(SDL_INIT_VIDEO);
  SDL_Window* window = SDL_CreateWindow("crates", 0, 0, image.width(), image.height(), 0);
  if (window == nullptr) throw std::runtime_error(SDL_GetError());
  SDL_Surface* frame = SDL_CreateRGBSurfaceWithFormatFrom(
      image.pixels().data(), image.width(), image.height(), 32, 4 * image.width(), SDL_PIXELFORMAT_RGBA32);
  steplog::sdl::EventTranslator events(window);
  steplog::Pacer pacer(60);
  for (bool quit = false; !quit;) {
    const steplog::Plan plan = session.offer_elapsed(pacer.wait());
    for (SDL_Event event; SDL_PollEvent(&event) != 0; events.translate(event)) {
      quit = quit || event.type == SDL_QUIT ||
             (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE);
    }
    for (std::uint32_t i = 0; i < plan.steps; ++i) step(session, scene, events.take());
    scene.draw(image);
    SDL_BlitSurface(frame, nullptr, SDL_GetWindowSurface(window), nullptr);
    SDL_UpdateWindowSurface(window);
  }
  SDL_FreeSurface(frame);
}

}  // namespace

int main() try {
  steplog::Session session(steplog::Options::from_environment("crates", {60, 60}));
  crates::Scene scene;
  session.on_draw([&scene](steplog::Image& image, const steplog::View& /*view*/) { scene.draw(image); });
  session.start(scene, steplog::with_loading);
  while (session.replaying() && session.running()) step(session, scene, {});
  if (!session.replaying()) play(session, scene);
  return session.finish().exit_code();
} catch (const std::exception& error) {
  std::fprintf(stderr, "crates: %s\n", error.what());
  return 2;
}
