#pragma once

#include <memory>

#include "steplog/detail/run/game_type.hpp"
#include "steplog/host_options.hpp"
#include "steplog/input.hpp"

namespace steplog::detail {

/// What a window or a terminal needs to know about the game's class.
struct HostedType {
  GameType game;
  void (*read_input)(const Input& from, void* into);
  void (*configure)(const void* game, HostOptions& options);
};

template <class Game>
HostedType hosted_type(InspectBuild inspect) {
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
  return {game_type<Game>(inspect), read_input, configure};
}

class Host;

/// Opens a host. Throws `Errc::io`, with advice on what to do instead, if there is no display or no terminal.
using OpenHost = std::unique_ptr<Host> (*)(const HostOptions& options);
std::unique_ptr<Host> open_terminal(const HostOptions& options);
/// This one is in the library `steplog::sdl`.
std::unique_ptr<Host> open_window(const HostOptions& options);

/// The `main` of a hosted game. If `window` is null, the game has only the terminal.
int run_hosted(const HostedType& type, OpenHost window, OpenHost terminal, int argc, char** argv);

}  // namespace steplog::detail
