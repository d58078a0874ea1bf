#include "cli/commands/verbs.hpp"
#include "cli/console/layout_options.hpp"
#include "cli/console/reporter.hpp"
#include "cli/corpus/log_pairs.hpp"
#include "cli/diff/log_diff.hpp"
#include "cli/plot/field_series.hpp"
#include "cli/report/advice.hpp"
#include "cli/verify/compare_runs.hpp"

namespace steplog::cli {
namespace {

Outcome compare_pair(const LogPair& pair, const ReadOptions& read, const LayoutOptions& layout,
                     bool with_plots, const OnProgress& on_progress) {
  Outcome outcome = compare_runs(pair.expected, pair.actual, read, layout, on_progress);
  DiffFacts& diff = *outcome.diff;
  diff.odd_one_out = !pair.majority.empty() && !is_unjudged(outcome.finding.verdict);
  if (diff.odd_one_out)
    outcome.notes.push_back(
        fmt::format("{} is the odd one out: it differs from {}", diff.other, pair.majority));
  if (with_plots) {
    outcome.attachments.plots = plots_of_failure({{pair.expected, pair.actual}, {}, {}, {}, {}, {}, read},
                                                 outcome.finding, diff.drifts);
  }
  return outcome;
}

}  // namespace

void define_diff(Command& command) {
  struct Arguments {
    std::vector<Path> places;
    ReadOptions read;
    LayoutOptions layout;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  command.paths("logs",
                "The expected run and the actual one; or two folders; or more logs, to find the odd one",
                given->places);
  add_layout_options(command, given->layout);
  given->reporter.add_options(command);
  command.read_limits(given->read);
  command.examples(
      "  steplog diff linux.steplog windows.steplog\n"
      "  steplog diff --json before/ after/\n"
      "  steplog diff player1.steplog player2.steplog player3.steplog");
  command.action([given] {
    const std::vector<LogPair> pairs = pair_logs(given->places, given->read, given->layout);
    return given->reporter.run("comparing", pairs.size(), [&](std::size_t i, const OnProgress& on_progress) {
      return compare_pair(pairs[i], given->read, given->layout, given->reporter.writes_html(), on_progress);
    });
  });
}

}  // namespace steplog::cli
