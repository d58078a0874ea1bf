#include "steplog/run.hpp"

#include <cstdio>

#include "base/text.hpp"
#include "run/arguments.hpp"
#include "run/runner.hpp"

namespace steplog::detail {
int run_headless(const GameType& game, int argc, char** argv) {
  try {
    Arguments arguments = parse_arguments(game.options(), argc, argv, false);
    if (arguments.help || (!arguments.unattended() && arguments.options.replay.empty())) {
      std::fprintf(arguments.help ? stdout : stderr,
                   "%s\nThis game has no window, so it needs --replay or --steps, or to be run by steplog:\n"
                   "  steplog record --game GAME --random --steps 600 -o run.steplog\n",
                   usage(arguments.options.game).c_str());
      return arguments.help ? 0 : exit_code(Verdict::error);
    }
    return Runner(game, std::move(arguments.options), arguments.mode).run_to_end();
  } catch (const Error& error) {
    return print_error(error);
  }
}

}  // namespace steplog::detail
