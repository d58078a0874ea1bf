#pragma once

#include "host/playhouse.hpp"

namespace steplog::test {

/// Xvfb is the display. `start` runs a game on it, and gives its window the focus. The file Xvfb_screen0 has
/// its pixels.
struct InWindow : Playhouse {
  void play(const std::string& script) const {
    Playhouse::play(R"sh(
      Xvfb -displayfd 3 -screen 0 800x600x24 -fbdir . -nolisten tcp -noreset 3>display 2>xvfb.log &
      server=$!
      trap 'kill -9 $game 2>/dev/null || true; kill $server' EXIT
      await 'test -s display'
      export DISPLAY=:$(cat display) SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0
      start() {
        "$@" &
        game=$!
        await_input '"index":2,'
        window=$(xdotool search --onlyvisible --name "^${title:-arena}\$" | tail -1)
        xdotool windowfocus --sync $window
      }
    )sh",
                    script);
  }

  [[nodiscard]] Strings events() const {
    Strings all;
    for (const Json& input : inputs()) {
      for (const Json& event : input.at("events")) all.push_back(event.dump());
    }
    return all;
  }
};

}  // namespace steplog::test
