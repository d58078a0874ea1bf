#include "cli/inspect/inspect.hpp"

#include "cli/commands/verbs.hpp"
#include "cli/console/console.hpp"

namespace steplog::cli {

void define_inspect(Command& command) {
  struct Arguments {
    InspectOptions options;
    Output output;
    std::uint8_t max_mib = 16;
  };
  const auto given = std::make_shared<Arguments>();
  InspectOptions& options = given->options;
  command.paths("recordings", "A log, or two to compare", options.recordings);
  command.game(options.game, "The game, to replay for the states and frames that the log lacks");
  command.reference(options.reference, "A build that matches the first log, to give that log's states");
  command.number("--step", "The step to look around (default: the one that goes wrong, or else the last)",
                 options.step);
  command.number("--around", "How many steps to hold on each side of it (default 60)", options.around);
  command.number("--max-mib", "The largest page to write; it holds fewer steps if need be (default 16)",
                 given->max_mib);
  command.output_path("-o,--output", "The page to write", given->output.path, Need::required);
  command.flag("--force", "Replace the output if it exists", given->output.force);
  command.read_limits(options.read);
  command.examples(
      "  steplog inspect bug.steplog --game ./pong -o bug.html\n"
      "  steplog inspect bug.steplog --game ./pong --reference ./pong-1.4 --step 412 -o bug.html\n"
      "  steplog inspect before.steplog after.steplog -o both.html");
  command.action([given] {
    given->output.check();
    const Inspection inspection = inspect(given->options, ProgressBar("replaying").callback());
    const Page page = make_page(inspection, given->max_mib * mebibyte);
    AtomicFile file(given->output.path);
    file.append(bytes_of(page.html));
    file.commit(given->output.existing());
    print_remarks(inspection.notes);
    const bool is_cut =
        page.held.first != inspection.wanted.first || page.held.last != inspection.wanted.last;
    const std::uint64_t first = std::max(page.held.first, inspection.origin + 1) - 1;
    print_lines(
        {fmt::format("wrote {}: {} in {:.1f} MiB{}", to_utf8(given->output.path),
                     steps_between(first, page.held.last), static_cast<double>(page.html.size()) / mebibyte,
                     is_cut ? "; more would not fit, or are in neither log" : "")});
    return 0;
  });
}

}  // namespace steplog::cli
