#include "cli/check/check.hpp"

#include "cli/commands/verbs.hpp"
#include "cli/console/reporter.hpp"

namespace steplog::cli {

void define_check(Command& command) {
  struct Arguments {
    Path recording;
    CheckOptions options;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  CheckOptions& options = given->options;
  command.path("recording", "The log whose inputs are run", given->recording, Need::required);
  command.games(options.games, "The game; give several builds to have the odd one out named");
  command.texts("--only", "CAUSE", "Look for just this cause",
                [&options](const std::string& name) { options.only.push_back(name); });
  command.flag("--thorough",
               "Vary each condition by itself over all of a long log, which takes some 30 replays",
               options.is_thorough);
  given->reporter.add_options(command);
  command.examples(
      "  steplog check --game ./pong bug.steplog\n"
      "  steplog check --game ./pong-gcc --game ./pong-clang --game ./pong-debug bug.steplog");
  command.action([given] {
    given->options.jobs = given->reporter.jobs;
    const std::vector<Outcome> outcomes =
        check(given->recording, given->options, ProgressBar("checking").callback());
    return given->reporter.run("", outcomes.size(),
                               [&](std::size_t i, const OnProgress& /*unused*/) { return outcomes[i]; });
  });
}

}  // namespace steplog::cli
