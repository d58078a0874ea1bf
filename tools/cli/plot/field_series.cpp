#include "cli/plot/field_series.hpp"

#include <cmath>
#include <list>

#include "cli/diff/log_diff.hpp"
#include "cli/game/command_line.hpp"
#include "cli/game/replay.hpp"
#include "cli/logs/reading.hpp"
#include "cli/plot/columns.hpp"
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

// Returns an empty value unless it is a number.
Value number_in(Value value, ShapeCache& shapes) {
  if (!value.empty() && shapes.open(value).node().holds_labelled) value = plotted_value(std::move(value));
  if (value.empty()) return {};
  const Field field = through_choices(shapes.open(value));
  return is_scalar(field.tag()) ? field.to_value() : Value();
}

std::vector<Element> numbers_of_column(const FieldPath& column, StepValues& values, const Entry* entry,
                                       ShapeCache& shapes) {
  const std::optional<Value> list =
      entry != nullptr ? values.at(*entry, list_of_column(column)) : std::nullopt;
  std::vector<Element> elements =
      list ? elements_of_column(shapes.open(*list), column) : std::vector<Element>();
  for (Element& element : elements) element.value = number_in(std::move(element.value), shapes);
  std::erase_if(elements, [](const Element& element) { return element.value.empty(); });
  return elements;
}

// One NaN makes all three so, which a plot then points out.
std::array<Value, 3> lowest_mean_highest(std::span<const Element> numbers, ShapeCache& shapes) {
  if (numbers.empty()) return {};
  double lowest = INFINITY;
  double highest = -lowest;
  double sum = 0;
  for (const Element& number : numbers) {
    const double value = shapes.open(number.value).real();
    lowest = std::isnan(value) ? value : std::min(lowest, value);
    highest = std::isnan(value) ? value : std::max(highest, value);
    sum += value;
  }
  return {encode(lowest), encode(sum / static_cast<double>(numbers.size())), encode(highest)};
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
  find_elements();
}

void FieldSeries::add_run(const Path& recording, const std::optional<Game>& game,
                          const OnProgress& on_progress) {
  Run run{options_.shown_as.empty() ? to_utf8(recording) : options_.shown_as, recording};
  if (game) {
    LogReader log(recording, options_.read);
    Replay replay(*game, recording);
    replay.with_progress(log.start().index, log.declared_end(), on_progress);
    if (options_.to && *options_.to != all_steps) replay.until(*options_.to + 1);
    for (const FieldPath& field : options_.fields)
      replay.request().watch.push_back((field.is_general() ? list_of_column(field) : field).text());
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

void FieldSeries::read_entries(const OnEntry& on_entry) const {
  struct Cursor {
    Cursor(const Path& path, const ReadOptions& read) : log(path, read) {}

    LogReader log;
    StepValues values{log.header()};
    Entry entry{};
  };
  std::list<Cursor> cursors;
  for (const Run& run : runs_) cursors.emplace_back(run.log, options_.read).log.seek(first_);
  for (std::uint64_t step = first_; step < end_; ++step) {
    for (std::size_t run = 0; Cursor & cursor : cursors) {
      const bool has_step = cursor.log.position() == step && next_entry(cursor.log, cursor.entry, {});
      on_entry(step, run++, cursor.values, has_step ? &cursor.entry : nullptr);
    }
  }
}

void FieldSeries::find_elements() {
  ShapeCache shapes;
  for (const FieldPath& path : options_.fields) {
    std::map<FieldPath, std::size_t>& elements = fields_.emplace_back(Asked{path}).elements;
    if (!path.is_general()) continue;
    read_entries([&](std::uint64_t /*step*/, std::size_t /*run*/, StepValues& values, const Entry* entry) {
      if (elements.size() > max_elements) return;
      for (const Element& element : numbers_of_column(path, values, entry, shapes))
        elements.try_emplace(element.path, elements.size());
    });
  }
}

std::vector<std::string> FieldSeries::names_of(const Asked& field, std::size_t most_apart) {
  const std::string& path = field.path.text();
  if (!field.path.is_general()) return {path};
  if (field.elements.size() > most_apart) return {"lowest " + path, "mean " + path, "highest " + path};
  std::vector<std::string> names(field.elements.size());
  for (const auto& [element, place] : field.elements) names[place] = element.text();
  return names;
}

void FieldSeries::read_rows(std::size_t most_apart, const OnRow& on_row) const {
  ShapeCache shapes;
  std::vector<Value> row;
  read_entries([&](std::uint64_t step, std::size_t run, StepValues& values, const Entry* entry) {
    for (const Asked& field : fields_) {
      if (!field.path.is_general()) {
        row.push_back(entry != nullptr ? number_in(values.at(*entry, field.path).value_or(Value()), shapes)
                                       : Value());
        continue;
      }
      std::vector<Element> numbers = numbers_of_column(field.path, values, entry, shapes);
      if (field.elements.size() > most_apart) {
        for (Value& value : lowest_mean_highest(numbers, shapes)) row.push_back(std::move(value));
        continue;
      }
      const std::size_t first = row.size();
      row.resize(first + field.elements.size());
      for (Element& number : numbers) row[first + field.elements.at(number.path)] = std::move(number.value);
    }
    if (run + 1 != runs_.size()) return;
    on_row(step, row);
    row.clear();
  });
}

void FieldSeries::throw_no_values(const FieldPath& field) const {
  const std::string log = to_utf8(options_.recordings.front());
  if (field.is_within(FieldPath("input")))
    reject(fmt::format("{}: '{}' is no number on any of these steps; the inputs are in: {}", log,
                       field.text(), command_line("dump", log)));
  const bool has_all =
      options_.game || LogReader(runs_[0].log, options_.read).header().detail == Detail::full;
  reject(has_all ? fmt::format("{}: '{}' is no number on any of these steps; the paths are in: {} --state {}",
                               log, field.text(), command_line("dump", log), first_)
                 : fmt::format("{}: holds no numbers for '{}'; give --game to replay it, or record with "
                               "--watch or --detail full",
                               log, field.text()));
}

std::vector<Plot> FieldSeries::plots(bool lenient) {
  constexpr std::size_t most_apart = 8;
  std::size_t width = 0;
  for (const Asked& field : fields_) width += names_of(field, most_apart).size();
  std::vector<Thinner> lines(runs_.size() * width, Thinner(end_ - first_));
  std::vector<std::optional<std::uint64_t>> not_finite_at(lines.size());
  ShapeCache shapes;
  read_rows(most_apart, [&](std::uint64_t step, std::span<const Value> row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const double value = row[i].empty() ? NAN : shapes.open(row[i]).real();
      lines[i].add(step, value);
      if (!row[i].empty() && !std::isfinite(value) && !not_finite_at[i]) not_finite_at[i] = step;
    }
  });
  std::vector<Plot> plots;
  for (std::size_t place = 0; const Asked& field : fields_) {
    const std::size_t plots_before = plots.size();
    for (const std::string& name : names_of(field, most_apart)) {
      Plot plot{name, first_, end_ - 1, divergence_, {}};
      for (std::size_t line = place++; const Run& run : runs_) {
        plot.traces.push_back(
            {run.name +
                 (not_finite_at[line] ? fmt::format(" (not finite at step {})", *not_finite_at[line]) : ""),
             lines[line].take()});
        line += width;
      }
      if (std::any_of(plot.traces.begin(), plot.traces.end(),
                      [](const Plot::Trace& trace) { return !trace.points.empty(); }))
        plots.push_back(std::move(plot));
    }
    if (plots.size() == plots_before && !lenient) throw_no_values(field.path);
  }
  return plots;
}

void FieldSeries::write_csv(const std::function<void(std::string_view)>& write) {
  for (const Asked& field : fields_) {
    if (field.elements.size() > max_elements)
      reject(
          fmt::format("{}: '{}' has more than {} elements in these steps, which is too many for a table; "
                      "name some, or draw a picture",
                      to_utf8(options_.recordings.front()), field.path.text(), max_elements));
  }
  plots();  // So that a wrong path is refused before anything is written.
  std::string line = "step";
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    for (const Asked& field : fields_) {
      for (const std::string& name : names_of(field, max_elements))
        line += ',' + csv_text(runs_.size() == 1 ? name : (run == 0 ? "A " : "B ") + name);
    }
  }
  write(line + '\n');
  ShapeCache shapes;
  read_rows(max_elements, [&](std::uint64_t step, std::span<const Value> row) {
    line = std::to_string(step);
    for (const Value& value : row) {
      line += ',';
      if (value.empty()) continue;
      const Field number = shapes.open(value);
      line += number.tag() == Tag::boolean ? std::to_string(number.bits()) : describe_without_labels(number);
    }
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
