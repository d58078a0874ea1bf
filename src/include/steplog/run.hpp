#pragma once

#include "steplog/detail/run/game_type.hpp"

namespace steplog {

/// Runs `Game` with no window, and returns the exit code for `main`. It serves the `steplog` command, and
/// takes arguments such as `--record` and `--replay`. It leaves alone any argument that it does not know. A
/// `steplog::Error` is printed on standard error and becomes the exit code; other exceptions from the game
/// pass through. Leave `inspect` at its default.
///
/// `Game` needs the constants `name` and `clock`, a type `Input`, a constructor that takes the seed,
/// and `update(const Step&, const Input&)`. The game is its own state, as docs/state.md describes.
/// docs/api.md has an example, and lists the optional members.
template <class Game>
int run(int argc, char** argv, detail::InspectBuild inspect = detail::inspect_build) {
  return detail::run_headless(detail::game_type<Game>(inspect), argc, argv);
}

}  // namespace steplog
