#include "steplog/session/run.hpp"

#include <cstdio>

#include "steplog/base/text.hpp"
#include "steplog/session/arguments.hpp"
#include "steplog/session/core.hpp"

namespace steplog::detail {
namespace {

int play_through(const GameType& type, Arguments arguments) {
  SessionCore session(std::move(arguments.options), type.probe, std::move(arguments.request));
  Context context(session);
  const std::unique_ptr<AnyGame> game = type.create(session.options().seed);
  session.start(game->state());
  while (session.running()) {
    const Step step = session.begin_step(game->input());
    game->update(step, context);
    session.end_step(game->state());
  }
  const Result result = session.finish();
  if (!session.reports_itself()) print_result(result);
  return result.exit_code();
}

}  // namespace

int run_headless(const GameType& game, int argc, char** argv) {
  try {
    Arguments arguments = parse_arguments(game.options, argc, argv);
    if (arguments.help || (!arguments.unattended() && arguments.options.replay.empty())) {
      std::fprintf(arguments.help ? stdout : stderr,
                   "%s\nThis game has no window, so it needs --replay or --steps, or to be run by steplog:\n"
                   "  steplog record --game GAME --random --steps 600 -o run.steplog\n",
                   usage(game.options.game).c_str());
      return arguments.help ? 0 : exit_code(Verdict::error);
    }
    return play_through(game, std::move(arguments));
  } catch (const Error& error) {
    std::fprintf(stderr, "steplog: %s\n", printable(error.what()).c_str());
    return exit_code(verdict_for(error.code()));
  }
}

}  // namespace steplog::detail
