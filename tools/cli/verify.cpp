#include "steplog/analysis/verify.hpp"

#include "reporter.hpp"
#include "steplog/analysis/corpus.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_verify(Command& command) {
  struct Arguments {
    VerifyOptions options;
    std::vector<Path> places;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  command.paths("recordings", "Logs, or folders to search for .steplog files", given->places);
  command.game(given->options.game);
  command.text("--reference", "CMD", "A build that matches the log, to show both values of what differs",
               [&options = given->options](const std::string& game) { options.reference = Game{game}; });
  given->reporter.add_options(command);
  command.read_limits(given->options.read);
  command.examples(
      "  steplog verify --game ./pong bug.steplog\n"
      "  steplog verify --game ./pong --reference ./pong-1.4 bug.steplog\n"
      "  steplog verify --game 'qemu-aarch64 ./pong' --json recordings/");
  command.action([given] {
    VerifyOptions& options = given->options;
    if (options.reference) options.reference->timeout_seconds = options.game.timeout_seconds;
    const std::vector<Path> recordings = find_recordings(given->places);
    return given->reporter.run("verifying", recordings.size(),
                               [&](std::size_t i, const OnProgress& on_progress) {
                                 return verify(recordings[i], options, on_progress);
                               });
  });
}

}  // namespace steplog::cli
