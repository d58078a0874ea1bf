#include <nlohmann/json.hpp>

#include "cli/commands/verbs.hpp"
#include "cli/console/reporter.hpp"
#include "cli/report/merge.hpp"

namespace steplog::cli {

void define_report(Command& command) {
  const auto files = std::make_shared<std::vector<Path>>();
  const auto reporter = std::make_shared<Reporter>();
  command.paths("reports", "What --json printed; of a sharded run, every shard's", *files);
  reporter->add_options(command);
  command.examples(
      "  parallel 'steplog verify --game ./pong recordings --shard {}/4 --json > shard{}.json' ::: 1 2 3 4\n"
      "  steplog report shard*.json --html report.html");
  command.action([files, reporter] { return reporter->show(merge_reports(*files)); });
}

}  // namespace steplog::cli
