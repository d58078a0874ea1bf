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
    bool bisect = false;
  };
  const auto given = std::make_shared<Arguments>();
  command.paths("recordings", "Logs, or folders to search for .steplog files", given->places);
  command.game(given->options.game);
  command.reference(given->options.reference,
                    "A build that matches the log, to show both values of what differs");
  command.flag("--bisect",
               "For git bisect run: exit with 125, to skip the commit, where the game cannot be judged",
               given->bisect);
  given->reporter.add_options(command);
  command.read_limits(given->options.read);
  command.examples(
      "  steplog verify --game ./pong bug.steplog\n"
      "  steplog verify --game ./pong --reference ./pong-1.4 bug.steplog\n"
      "  steplog verify --game 'qemu-aarch64 ./pong' --json recordings/");
  command.action([given] {
    VerifyOptions& options = given->options;
    given->reporter.allow_incomplete |= given->bisect;  // The log of a crash has no end.
    if (options.reference) options.reference->timeout_seconds = options.game.timeout_seconds;
    const std::vector<Path> recordings = find_recordings(given->places);
    const int code = given->reporter.run("verifying", recordings.size(),
                                         [&](std::size_t i, const OnProgress& on_progress) {
                                           return verify(recordings[i], options, on_progress);
                                         });
    if (!given->bisect) return code;
    constexpr int skip_commit = 125;
    return code == exit_code(Verdict::error) ? skip_commit : code;
  });
}

}  // namespace steplog::cli
