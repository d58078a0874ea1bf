#include "reporter.hpp"
#include "steplog/analysis/compare_runs.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_diff(Command& command) {
  struct Arguments {
    Path a, b;
    ReadOptions read;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  command.path("a", "The expected run", given->a, Need::required);
  command.path("b", "The actual run", given->b, Need::required);
  given->reporter.add_options(command);
  command.read_limits(given->read);
  command.examples(
      "  steplog diff linux.steplog windows.steplog\n"
      "  steplog diff --json before.steplog after.steplog");
  command.action([given] {
    return given->reporter.run("comparing", 1, [&](std::size_t /*i*/, const OnProgress& on_progress) {
      return compare_runs(given->a, given->b, given->read, on_progress);
    });
  });
}

}  // namespace steplog::cli
