#include "cli/minimize/minimize.hpp"

#include "cli/commands/verbs.hpp"
#include "cli/console/console.hpp"
#include "cli/console/layout_options.hpp"

namespace steplog::cli {

void define_minimize(Command& command) {
  const auto recording = std::make_shared<Path>();
  const auto options = std::make_shared<MinimizeOptions>();
  command.path("recording", "A log that fails", *recording, Need::required);
  command.game(options->game);
  command.reference(options->reference, "Keep the divergence between this build and the game");
  add_layout_options(command, options->game.layout);
  command.text("--command", "CMD", "Keep this command failing; {} stands for a log",
               [&command_text = options->command](const std::string& text) { command_text = text; });
  command.output(options->output);
  command.number("-j,--jobs",
                 "How many games to run at once (default: one for each core, or 1 with --command)",
                 options->jobs);
  command.number("--budget", "Stop searching after this many seconds, and keep the best so far",
                 options->budget_seconds);
  command.flag("--thorough", "Search all of a long log, and not only its last steps from a saved state",
               options->is_thorough);
  command.examples(
      "  steplog minimize --game ./pong crash.steplog -o small.steplog\n"
      "  steplog minimize --game ./pong --reference ./pong-1.4 desync.steplog -o small.steplog\n"
      "  steplog minimize --game ./pong --command './fell-through-floor.sh {}' bug.steplog -o small.steplog");
  command.action([recording, options] {
    ProgressBar bar("");
    const auto tell = [&bar](const std::string& line) {
      bar.clear();
      print_lines({line});
      flush_output();
    };
    minimize(*recording, *options, tell, [&bar](const std::string& best) {
      bar.relabel(best);
      bar.show(-1);
    });
    return 0;
  });
}

}  // namespace steplog::cli
