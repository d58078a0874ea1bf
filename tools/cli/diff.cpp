#include "reporter.hpp"
#include "steplog/analysis/compare_many.hpp"
#include "steplog/analysis/plot.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_diff(Command& command) {
  struct Arguments {
    std::vector<Path> places;
    ReadOptions read;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  command.paths("logs",
                "The expected run and the actual one; or two folders; or more logs, to find the odd one",
                given->places);
  given->reporter.add_options(command);
  command.read_limits(given->read);
  command.examples(
      "  steplog diff linux.steplog windows.steplog\n"
      "  steplog diff --json before/ after/\n"
      "  steplog diff player1.steplog player2.steplog player3.steplog");
  command.action([given] {
    const std::vector<LogPair> pairs = pair_logs(given->places, given->read);
    return given->reporter.run("comparing", pairs.size(), [&](std::size_t i, const OnProgress& on_progress) {
      Outcome outcome = compare_pair(pairs[i], given->read, on_progress);
      if (given->reporter.writes_html())
        add_plots({{pairs[i].expected, pairs[i].actual}, {}, {}, {}, {}, {}, given->read}, outcome);
      return outcome;
    });
  });
}

}  // namespace steplog::cli
