#include "cli/triage/triage.hpp"

#include <nlohmann/json.hpp>

#include "cli/commands/verbs.hpp"
#include "cli/console/layout_options.hpp"
#include "cli/console/reporter.hpp"
#include "cli/corpus/corpus.hpp"
#include "cli/report/groups.hpp"
#include "cli/report/merge.hpp"
#include "cli/report/result_json.hpp"

namespace steplog::cli {
namespace {

int sort_inbox(const std::vector<Path>& places, TriageOptions options, Reporter& reporter) {
  std::vector<std::string> left_out;
  std::vector<Path> recordings = find_recordings(places, [&left_out](const Path& file) {
    if (begins_as_recording(file)) return true;
    left_out.push_back(to_utf8(file));
    return false;
  });
  std::sort(left_out.begin(), left_out.end());
  if (!left_out.empty())
    print_remarks(
        {fmt::format("left out {} of another kind: {}", counted(left_out.size(), "file"), listed(left_out))});
  if (reporter.shard) recordings = reporter.shard->take(recordings);
  options.jobs = reporter.jobs;
  ProgressBar bar("");
  const auto show = [&bar](const std::string& stage, double done) {
    bar.relabel(stage);
    bar.show(done);
  };
  Json results = Json::array();
  for (const Outcome& outcome : triage(recordings, options, show)) results.push_back(result_json(outcome));
  bar.clear();
  Json report = report_json(std::move(results));
  if (reporter.shard) add_shard(*reporter.shard, report);
  add_groups(report);
  report["left_out"] = left_out;
  return reporter.show(report);
}

}  // namespace

void define_triage(Command& command) {
  struct Arguments {
    std::vector<Path> places;
    TriageOptions options;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  VerifyOptions& replay = given->options.replay;
  command.paths("recordings", "Folders of the files that players have sent, or logs", given->places);
  command.game(replay.game);
  command.reference(replay.reference, "The players' build, to find out whether the build is the cause");
  command.number("--budget",
                 "The seconds to spend on the causes of desyncs; 0 groups them by their fields (default 20)",
                 given->options.budget_seconds);
  add_layout_options(command, replay.game.layout);
  given->reporter.add_shard_option(command);
  given->reporter.add_options(command);
  command.read_limits(replay.read);
  command.examples(
      "  steplog triage --game ./pong inbox/\n"
      "  steplog triage --game release/pong --debug-files symbols/ --timeout 5 --html inbox.html inbox/");
  command.action([given] { return sort_inbox(given->places, given->options, given->reporter); });
}

}  // namespace steplog::cli
