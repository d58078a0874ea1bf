#include "cli/verify/verify.hpp"

#include "cli/commands/verbs.hpp"
#include "cli/console/layout_options.hpp"
#include "cli/console/reporter.hpp"
#include "cli/corpus/corpus.hpp"
#include "cli/verify/split.hpp"

namespace steplog::cli {

void define_verify(Command& command) {
  static constexpr int skip_commit = 125;
  static constexpr int abort_bisect = 128;
  struct Arguments {
    VerifyOptions options;
    std::vector<Path> places;
    Reporter reporter;
    bool bisect = false;
    bool split = false;
  };
  const auto given = std::make_shared<Arguments>();
  command.paths("recordings", "Logs, or folders to search for .steplog files", given->places);
  command.game(given->options.game);
  command.reference(given->options.reference,
                    "A build that matches the log, to show both values of what differs");
  add_layout_options(command, given->options.game.layout);
  command.flag("--bisect",
               "For git bisect run: exit with 125, to skip the commit, where the game cannot be judged",
               given->bisect);
  given->reporter.add_shard_option(command);
  command.flag("--split", "Spread each recording over the cores, from its keyframes", given->split);
  given->reporter.add_options(command);
  command.read_limits(given->options.read);
  command.examples(
      "  steplog verify --game ./pong bug.steplog\n"
      "  steplog verify --game ./pong --reference ./pong-1.4 bug.steplog\n"
      "  steplog verify --game ./pong --common-fields recordings/\n"
      "  steplog verify --game 'qemu-aarch64 ./pong' --json recordings/");
  command.action([given] {
    VerifyOptions& options = given->options;
    given->reporter.allow_incomplete |= given->bisect;  // The log of a crash has no end.
    options.failed_runs = given->reporter.folder_beside_report("-runs");
    options.with_pictures = given->reporter.writes_html();
    std::vector<Path> recordings = find_recordings(given->places);
    if (given->reporter.shard) recordings = given->reporter.shard->take(recordings);
    const unsigned jobs = given->split ? std::exchange(given->reporter.jobs, 1) : 0;
    const int code = given->reporter.run(
        "verifying", recordings.size(), [&](std::size_t i, const OnProgress& on_progress) {
          Outcome outcome = given->split ? verify_split(recordings[i], options, jobs, on_progress)
                                         : verify(recordings[i], options, on_progress);
          if (given->reporter.allow_incomplete && outcome.finding.verdict == Verdict::incomplete &&
              outcome.finding.hashes_checked != 0)
            outcome.next.clear();
          return outcome;
        });
    return given->bisect && code > exit_code(Verdict::diverged) ? skip_commit : code;
  });
  // To git, any other code would mean that the commit is bad. Bad usage would be the same on every commit.
  command.on_failure([&command](Failed& failure) {
    if (command.was_given("--bisect")) failure.exit_code = failure.is_bad_usage ? abort_bisect : skip_commit;
  });
}

}  // namespace steplog::cli
