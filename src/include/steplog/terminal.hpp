#pragma once

#include "steplog/detail/host/hosted_type.hpp"
#include "steplog/steplog.hpp"

namespace steplog::terminal {

/// Does all that `steplog::run` does, and also lets a person play `Game` in the terminal, or watch a
/// `--replay` there. If `Game::Input` is not `steplog::Input`, the game needs `static Input read_input(const
/// steplog::Input&)`. docs/play.md lists the arguments and the keys of the viewer.
template <class Game>
int run(int argc, char** argv, detail::InspectBuild inspect = detail::inspect_build) {
  return detail::run_hosted(detail::hosted_type<Game>(inspect), nullptr, detail::open_terminal, argc, argv);
}

}  // namespace steplog::terminal
