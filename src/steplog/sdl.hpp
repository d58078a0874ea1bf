#pragma once

#include "steplog/hosts/sdl/translator.hpp"
#include "steplog/hosts/sdl/window.hpp"
#include "steplog/terminal.hpp"

namespace steplog::sdl {

/// Like `steplog::run`, and also plays `Game` or shows a `--replay` in a window, or with `--terminal` there.
template <class Game>
int run(int argc, char** argv, detail::BuildProbe probe = detail::probe_build) {
  return detail::run_hosted(detail::hosted_type<Game>(probe), detail::open_window, detail::open_terminal,
                            argc, argv);
}

}  // namespace steplog::sdl
