#include "cli/logs/repair.hpp"
#include "cli/commands/verbs.hpp"
#include "cli/console/console.hpp"

namespace steplog::cli {

void define_repair(Command& command) {
  struct Arguments {
    Path recording;
    Output output;
    ReadOptions read;
  };
  const auto given = std::make_shared<Arguments>();
  command.path("recording", "The log", given->recording, Need::required);
  command.output(given->output);
  command.read_limits(given->read);
  command.examples("  steplog repair crashed.steplog -o repaired.steplog");
  command.action([given] {
    const auto lines =
        repair(given->recording, given->output, given->read, ProgressBar("repairing").callback());
    print_lines(lines);
    return 0;
  });
}

}  // namespace steplog::cli
