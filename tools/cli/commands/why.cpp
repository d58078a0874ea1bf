#include "cli/why/why.hpp"

#include "cli/commands/verbs.hpp"
#include "cli/console/layout_options.hpp"
#include "cli/console/reporter.hpp"
#include "cli/system/interrupt.hpp"

namespace steplog::cli {

void define_why(Command& command) {
  struct Arguments {
    Path recording;
    WhyOptions options;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  VerifyOptions& replay = given->options.replay;
  command.path("recording", "The log that a player sent", given->recording, Need::required);
  command.game(replay.game);
  command.reference(replay.reference, "The player's build, to find out whether the build is the cause");
  command.number("--budget", "Stop after this many seconds, and say what is known",
                 given->options.budget_seconds);
  add_layout_options(command, replay.game.layout);
  given->reporter.add_options(command);
  command.read_limits(replay.read);
  command.examples(
      "  steplog why --game ./pong bug.steplog\n"
      "  steplog why --game ./pong --reference ./pong-1.4 --budget 60 --html why.html bug.steplog");
  command.action([given] {
    WhyOptions& options = given->options;
    options.jobs = given->reporter.jobs;
    options.replay.with_pictures = given->reporter.writes_html();
    ProgressBar bar("");
    const auto tell = [&bar](const std::string& line) {
      bar.clear();
      print_remarks({line});
    };
    Outcome outcome = why(given->recording, options, tell, bar.callback());
    bar.clear();
    std::optional<DeferredInterrupt> interrupt(std::in_place);
    const int code = given->reporter.run(
        "", 1, [&](std::size_t /*index*/, const OnProgress& /*unused*/) { return outcome; });
    interrupt.reset();
    throw_if_interrupted();
    return code;
  });
}

}  // namespace steplog::cli
