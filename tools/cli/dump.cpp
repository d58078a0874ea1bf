#include "steplog/report/dump.hpp"

#include "console.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_dump(Command& command) {
  const auto recording = std::make_shared<Path>();
  const auto options = std::make_shared<DumpOptions>();
  command.path("recording", "The log", *recording, Need::required);
  command.flag("--json", "Print a JSON line for each step, which is also a valid input script",
               options->json);
  command.number("--from", "The first step to print", options->from);
  command.number("--to", "The last step to print", options->to);
  command.number("--state", "Print the state after this step; without --game, the keyframe before",
                 options->state);
  command.game(options->game, "The game, to replay up to --state");
  command.read_limits(options->read);
  command.examples(
      "  steplog dump bug.steplog --from 400 --to 412\n"
      "  steplog dump bug.steplog --state 412 --game ./pong\n"
      "  steplog dump bug.steplog --json > inputs.jsonl");
  command.action([recording, options] {
    print_remarks(dump(*recording, *options, print));
    return 0;
  });
}

}  // namespace steplog::cli
