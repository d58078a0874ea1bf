#include "cli/plot/field_series.hpp"

#include <cmath>
#include <list>

#include "cli/diff/log_diff.hpp"
#include "cli/diff/step_values.hpp"
#include "cli/game/command_line.hpp"
#include "cli/game/replay.hpp"
#include "cli/logs/reading.hpp"
#include "steplog/detail/archive/encoder.hpp"
#include "value/describe.hpp"
#include "value/lookup.hpp"

namespace steplog::cli {
namespace {

// Keeps the lowest and the highest value of each stretch of steps, so that no spike is lost.
class Thinner {
 public:
  explicit Thinner(std::uint64_t steps) : stretch_(steps / max_stretches + 1) {}

  void add(std::uint64_t step, double value) {
    if (count_++ % stretch_ == 0) flush();
    if (!std::isfinite(value)) return;
    if (!low_ || value < low_->value) low_ = {step, value};
    if (!high_ || value > high_->value) high_ = {step, value};
  }

  std::vector<Plot::Point> take() {
    flush();
    return std::move(points_);
  }

 private:
  static constexpr std::uint64_t max_stretches = 1000;

  void flush() {
    if (!low_) {
      if (!points_.empty() && !std::isnan(points_.back().value))
        points_.push_back({points_.back().step, NAN});
      return;
    }
    if (high_->step < low_->step) std::swap(low_, high_);
    points_.push_back(*low_);
    if (high_->step != low_->step) points_.push_back(*high_);
    low_ = high_ = std::nullopt;
  }

  std::uint64_t stretch_;
  std::uint64_t count_ = 0;
  std::optional<Plot::Point> low_, high_;
  std::vector<Plot::Point> points_;
};

// A pointer is plotted as the id or the index of its target. It has no value if its target has neither.
Value plotted_value(Value value) {
  const Tree tree(value);
  const Field field = through_choices(tree.root());
  if (field.node().mark != Mark::reference) return value;
  const std::string_view path = field.label().value_or("");
  const std::size_t open = path.find_last_of("[#");
  const std::optional<std::uint64_t> number =
      open == std::string_view::npos ? std::nullopt
                                     : parse_decimal(path.substr(open + 1, path.find(']', open) - open - 1));
  return number ? encode(*number) : Value();
}

// A spreadsheet runs a cell that begins like a formula.
std::string csv_text(std::string_view text) {
  std::string quoted = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : printable(text)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

FieldSeries::FieldSeries(PlotOptions options, const OnProgress& on_progress) : options_(std::move(options)) {
  const std::vector<Path>& logs = options_.recordings;
  if (logs.size() > 2) reject("a plot takes one recording or two");
  if (options_.reference && !options_.game) reject("--reference needs --game");
  if (options_.to && options_.from > options_.to)
    reject(fmt::format("--from {} is after --to {}", *options_.from, *options_.to));
  if (logs.size() == 2 || options_.reference)
    add_run(logs.front(), options_.reference ? options_.reference : options_.game, on_progress);
  add_run(logs.back(), options_.game, on_progress);
  first_ = std::max(first_, options_.from.value_or(0));
  if (options_.to && *options_.to < end_) end_ = *options_.to + 1;
  if (first_ >= end_) {
    LogReader log(logs.front(), options_.read);
    throw_no_such_step(log, options_.from.value_or(options_.to.value_or(first_)));
  }
  if (runs_.size() == 2) divergence_ = diff_logs(runs_[0].log, runs_[1].log, options_.read).state_step;
}

void FieldSeries::add_run(const Path& recording, const std::optional<Game>& game,
                          const OnProgress& on_progress) {
  Run run{options_.shown_as.empty() ? to_utf8(recording) : options_.shown_as, recording};
  if (game) {
    LogReader log(recording, options_.read);
    Replay replay(*game, recording);
    replay.with_progress(log.start().index, log.declared_end(), on_progress);
    if (options_.to && *options_.to != all_steps) replay.until(*options_.to + 1);
    for (const FieldPath& field : options_.fields) replay.request().watch.push_back(field.text());
    replay.request().detail = Detail::hash;
    replay.request().keyframe_every = 0;
    run.log = folder_ / std::to_string(runs_.size());
    const Finding finding = replay.write_log(run.log).reply.finding;
    if (is_unjudged(finding.verdict) || !std::filesystem::exists(run.log)) reject(finding.message);
    if (is_failure(finding.verdict)) {
      divergence_ = finding.step.value_or(log.start().index);
      remarks_.push_back(fmt::format("{} does not follow {}, and these are its own values: {}: {}",
                                     game->command, run.name, to_string(finding.verdict), finding.message));
    }
    run.name += fmt::format(" in {}", game->command);
  }
  LogReader log(run.log, options_.read);
  log.seek(all_steps);
  throw_if_damaged(log);
  first_ = std::min(first_, log.start().index);
  end_ = std::max(end_, log.position());
  runs_.push_back(std::move(run));
}

void FieldSeries::read_rows(const OnRow& on_row) const {
  struct Cursor {
    Cursor(const Path& path, const ReadOptions& read) : log(path, read) {}

    LogReader log;
    StepValues values{log.header()};
    Entry entry{};
  };
  std::list<Cursor> cursors;
  for (const Run& run : runs_) cursors.emplace_back(run.log, options_.read).log.seek(first_);
  const std::size_t columns = runs_.size() * options_.fields.size();
  std::vector<Value> values(columns);
  std::vector<ShapeCache> shapes(columns);
  std::vector<std::optional<Field>> row(columns);
  for (std::uint64_t step = first_; step < end_; ++step) {
    std::size_t column = 0;
    for (Cursor& cursor : cursors) {
      const bool has_step = cursor.log.position() == step && next_entry(cursor.log, cursor.entry, {});
      for (const FieldPath& path : options_.fields) {
        values[column] = has_step ? cursor.values.at(cursor.entry, path).value_or(Value()) : Value();
        if (!values[column].empty() && shapes[column].open(values[column]).node().holds_labelled)
          values[column] = plotted_value(std::move(values[column]));
        row[column] = values[column].empty()
                          ? std::nullopt
                          : std::optional(through_choices(shapes[column].open(values[column])));
        if (row[column] && !is_scalar(row[column]->tag())) row[column].reset();
        ++column;
      }
    }
    on_row(step, row);
  }
}

void FieldSeries::throw_no_values(const FieldPath& field) const {
  const std::string log = to_utf8(options_.recordings.front());
  const bool has_all =
      options_.game || LogReader(runs_[0].log, options_.read).header().detail == Detail::full;
  reject(has_all ? fmt::format("{}: '{}' is no number on any of these steps; the paths are in: {} --state {}",
                               log, field.text(), command_line("dump", log), first_)
                 : fmt::format("{}: holds no numbers for '{}'; give --game to replay it, or record with "
                               "--watch or --detail full",
                               log, field.text()));
}

std::vector<Plot> FieldSeries::plots(bool lenient) {
  const std::size_t fields = options_.fields.size();
  std::vector<Thinner> columns(runs_.size() * fields, Thinner(end_ - first_));
  std::vector<std::optional<std::uint64_t>> not_finite_at(columns.size());
  read_rows([&](std::uint64_t step, std::span<const std::optional<Field>> row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      columns[i].add(step, row[i] ? row[i]->real() : NAN);
      if (row[i] && !std::isfinite(row[i]->real()) && !not_finite_at[i]) not_finite_at[i] = step;
    }
  });
  std::vector<Plot> plots;
  for (std::size_t field = 0; field < fields; ++field) {
    Plot plot{options_.fields[field].text(), first_, end_ - 1, divergence_, {}};
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      const std::size_t column = run * fields + field;
      plot.traces.push_back(
          {runs_[run].name +
               (not_finite_at[column] ? fmt::format(" (not finite at step {})", *not_finite_at[column]) : ""),
           columns[column].take()});
    }
    if (std::any_of(plot.traces.begin(), plot.traces.end(),
                    [](const Plot::Trace& trace) { return !trace.points.empty(); })) {
      plots.push_back(std::move(plot));
    } else if (!lenient) {
      throw_no_values(options_.fields[field]);
    }
  }
  return plots;
}

void FieldSeries::write_csv(const std::function<void(std::string_view)>& write) {
  plots();  // So that a wrong path is refused before anything is written.
  std::string line = "step";
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    for (const FieldPath& field : options_.fields)
      line += ',' + csv_text(runs_.size() == 1 ? field.text() : (run == 0 ? "A " : "B ") + field.text());
  }
  write(line + '\n');
  read_rows([&](std::uint64_t step, std::span<const std::optional<Field>> row) {
    line = std::to_string(step);
    for (const std::optional<Field>& value : row)
      line += ',' + (!value                         ? ""
                     : value->tag() == Tag::boolean ? std::to_string(value->bits())
                                                    : describe_without_labels(*value));
    write(line + '\n');
  });
}

std::vector<Plot> plots_of_failure(PlotOptions options, const Finding& finding,
                                   const std::vector<Drift>& drifts) {
  constexpr std::size_t max_plots = 3;
  if (finding.verdict != Verdict::diverged || !finding.step) return {};
  std::vector<FieldPath>& paths = options.fields;
  for (const Drift& drift : drifts) paths.push_back(drift.path);
  for (const Difference& field : finding.fields) {
    const bool is_one_field = field.change != Change::capture && !field.path.is_general();
    if (is_one_field && paths.size() < 4 * max_plots &&
        std::find(paths.begin(), paths.end(), field.path) == paths.end())
      paths.push_back(field.path);
  }
  if (paths.empty()) return {};
  options.from = *finding.step - std::min(*finding.step, steps_plotted_before);
  options.to = *finding.step + steps_plotted_after;
  try {
    std::vector<Plot> plots = FieldSeries(std::move(options)).plots(true);
    plots.resize(std::min(plots.size(), max_plots));
    // The hashes of two layouts differ all along.
    for (Plot& plot : plots) plot.divergence = finding.has_other_layout() ? finding.step : plot.divergence;
    return plots;
  } catch (const Error&) {
    return {};  // The report is complete without plots.
  }
}

}  // namespace steplog::cli
