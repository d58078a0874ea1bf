#include "console.hpp"
#include "steplog/analysis/cut.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_trim(Command& command) {
  const auto recording = std::make_shared<Path>();
  const auto options = std::make_shared<TrimOptions>();
  command.path("recording", "The log", *recording, Need::required);
  command.output(options->output);
  command.number("--from", "The first step to keep; without --game, the copy starts at the keyframe before",
                 options->from);
  command.number("--to", "The last step to keep", options->to);
  command.game(options->game, "The game, to start exactly at --from");
  command.read_limits(options->read);
  command.examples("  steplog trim hour.steplog --from 90000 --to 90600 --game ./pong -o short.steplog");
  command.action([recording, options] {
    const auto lines = trim(*recording, *options, ProgressBar("trimming").callback());
    print_lines(lines);
    return 0;
  });
}

}  // namespace steplog::cli
