#include "steplog/analysis/rerecord.hpp"

#include "reporter.hpp"
#include "steplog/analysis/corpus.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_rerecord(Command& command) {
  struct Arguments {
    std::vector<Path> places;
    Output output;
    RerecordOptions options;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  command.paths("recordings", "Logs, or folders of them; each is replaced unless there is an output",
                given->places);
  command.game(given->options.game);
  command.output(given->output, Need::optional);
  command.flag("--dry-run", "Only say what has changed", given->options.dry_run);
  given->reporter.add_options(command);
  command.examples(
      "  steplog rerecord --game ./pong --dry-run recordings/\n"
      "  steplog rerecord --game ./pong old.steplog -o new.steplog");
  command.action([given] {
    const std::vector<Path> recordings = find_recordings(given->places);
    if (!given->output.path.empty() && recordings.size() > 1)
      throw Error(Errc::invalid_argument, "--output goes with one recording only");
    return given->reporter.run("rerecording", recordings.size(),
                               [&](std::size_t i, const OnProgress& on_progress) {
                                 return rerecord(recordings[i], given->output, given->options, on_progress);
                               });
  });
}

}  // namespace steplog::cli
