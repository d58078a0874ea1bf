#pragma once

#include "steplog/input/input.hpp"
#include "steplog/session/run.hpp"

namespace steplog {

enum class Pacing { capped, vsync, uncapped };
enum class Cursor { visible, hidden, locked };

/// What a game wants of the window or the terminal. A game that has `void configure_host(HostOptions&) const`
/// is asked before the host opens and again on every frame, so all but the size can change while it runs.
struct HostOptions {
  std::string title;
  /// The window's first size, in logical pixels.
  int width = 640;
  int height = 480;
  /// A terminal is always capped.
  Pacing pacing = Pacing::capped;
  std::uint32_t frame_cap = 60;
  Cursor cursor = Cursor::visible;
  /// Ends the game, which never sees this key. Nothing turns that off.
  std::optional<Key> exit_key = Key::escape;
  /// If set, closing the window is only an input, `window.close_requested`, and the game must `quit` itself.
  bool handles_close = false;
  /// Ends the game, and its log.
  bool quit = false;
};

namespace detail {

struct HostedType {
  GameType game;
  void (*read_input)(const Input& from, void* into);
  void (*configure)(const void* game, HostOptions& options);
};

template <class Game>
HostedType hosted_type(BuildProbe probe) {
  const auto read_input = [](const Input& from, void* into) {
    if constexpr (requires { Game::read_input(from); }) {
      *static_cast<typename Game::Input*>(into) = Game::read_input(from);
    } else {
      static_assert(std::is_same_v<typename Game::Input, Input>,
                    "steplog: to be played, a game with an Input of its own needs "
                    "static Input read_input(const steplog::Input&)");
      *static_cast<Input*>(into) = from;
    }
  };
  const auto configure = []([[maybe_unused]] const void* game, [[maybe_unused]] HostOptions& options) {
    if constexpr (requires(Game & any) { any.configure_host(options); }) {
      static_cast<const Game*>(game)->configure_host(options);
    }
  };
  return {game_type<Game>(probe), read_input, configure};
}

}  // namespace detail
}  // namespace steplog
