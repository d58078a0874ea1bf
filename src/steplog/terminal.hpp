#pragma once

#include "steplog/hosts/terminal/terminal.hpp"
#include "steplog/steplog.hpp"

namespace steplog::terminal {

/// Like `steplog::run`, and also plays `Game` in the terminal, or shows a `--replay` there.
template <class Game>
int run(int argc, char** argv, detail::BuildProbe probe = detail::probe_build) {
  return detail::run_hosted(detail::hosted_type<Game>(probe), nullptr, detail::open_terminal, argc, argv);
}

}  // namespace steplog::terminal
