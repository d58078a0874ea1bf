#include "cli/plot/field_series.hpp"

#include "cli/commands/verbs.hpp"
#include "cli/console/console.hpp"
#include "cli/report/plots.hpp"

namespace steplog::cli {

void define_plot(Command& command) {
  struct Arguments {
    PlotOptions options;
    Output output;
    std::vector<std::string> fields;
    bool csv = false;
  };
  const auto given = std::make_shared<Arguments>();
  PlotOptions& options = given->options;
  command.paths("recordings", "A log, or two to overlay", options.recordings);
  command.words("--field", "PATH",
                "Numbers to plot, such as ball.x, 'units[#17].hp', 'units[].hp' or input.move", given->fields,
                Need::required);
  command.number("--from", "The first step", options.from);
  command.number("--to", "The last step", options.to);
  command.game(options.game, "The game, to replay for values that the log lacks");
  command.reference(options.reference, "Another build, whose replay of the first log is overlaid");
  command.output_path("-o,--output", "An .svg or .csv file to write", given->output.path);
  command.flag("--force", "Replace the output if it exists", given->output.force);
  command.flag("--csv", "Give the values, and no picture", given->csv);
  command.read_limits(options.read);
  command.examples(
      "  steplog plot run.steplog --field ball.x ball.y --game ./pong\n"
      "  steplog plot before.steplog after.steplog --field lfo.phase -o phase.svg\n"
      "  steplog plot run.steplog --field score --csv");
  command.action([given] {
    given->options.fields = std::vector<FieldPath>(given->fields.begin(), given->fields.end());
    const Path& path = given->output.path;
    const bool csv = given->csv || path.extension() == ".csv";
    if (!path.empty() && !csv && path.extension() != ".svg")
      reject(fmt::format("{}: a plot is written as .svg or .csv", to_utf8(path)));
    for (const Path& recording : given->options.recordings) {
      if (!path.empty()) given->output.check(recording);
    }
    FieldSeries series(given->options, ProgressBar("replaying").callback());
    print_remarks(series.remarks());
    std::optional<AtomicFile> file;
    if (!path.empty()) file.emplace(path);
    const auto write = [&file](std::string_view text) { file ? file->append(bytes_of(text)) : print(text); };
    if (csv) {
      series.write_csv(write);
    } else if (file) {
      write(plots_svg(series.plots(), true));
    } else {
      for (const Plot& plot : series.plots()) write(plot_text(plot, output_columns(), output_style()));
    }
    if (file) file->commit(given->output.existing());
    return 0;
  });
}

}  // namespace steplog::cli
