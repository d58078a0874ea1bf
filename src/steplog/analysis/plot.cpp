#include "steplog/analysis/plot.hpp"

#include <cmath>
#include <list>

#include "steplog/analysis/cut.hpp"
#include "steplog/analysis/survey.hpp"
#include "steplog/analysis/verify.hpp"
#include "steplog/diff/diff.hpp"
#include "steplog/diff/values.hpp"
#include "steplog/state/describe.hpp"

namespace steplog::detail {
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

// A spreadsheet runs a cell that begins like a formula.
std::string csv_text(std::string_view text) {
  std::string quoted = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : printable(text)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

Oscilloscope::Oscilloscope(PlotOptions options, const OnProgress& on_progress)
    : options_(std::move(options)) {
  const std::vector<Path>& logs = options_.recordings;
  if (logs.size() > 2) throw Error(Errc::invalid_argument, "a plot takes one recording or two");
  if (options_.reference && !options_.game) throw Error(Errc::invalid_argument, "--reference needs --game");
  if (options_.to && options_.from > options_.to)
    throw Error(Errc::invalid_argument, cat("--from ", *options_.from, " is after --to ", *options_.to));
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

void Oscilloscope::add_run(const Path& recording, const std::optional<Game>& game,
                           const OnProgress& on_progress) {
  Run run{to_utf8(recording), recording};
  if (game) {
    LogReader log(recording, options_.read);
    Request request = replay_request(recording);
    run.log = folder_ / cat(runs_.size());
    request.record = path_for_game(run.log);
    request.keep_going = true;
    request.watch = options_.fields;
    request.detail = Detail::hash;
    request.keyframe_every = 0;
    if (options_.to && *options_.to + 1 != 0) request.stop_before = *options_.to + 1;
    const Reply reply =
        run_game(*game, request, progress_hooks(log.start().index, log.declared_end(), on_progress)).reply;
    const Finding& finding = reply.finding;
    if (!reply.record_error.empty()) throw Error(Errc::io, reply.record_error);
    if (exit_code(finding.verdict) == exit_code(Verdict::error) || !std::filesystem::exists(run.log))
      throw Error(Errc::invalid_argument, finding.message);
    if (exit_code(finding.verdict) == exit_code(Verdict::diverged)) {
      divergence_ = finding.step.value_or(log.start().index);
      remarks_.push_back(cat(game->command, " does not follow ", run.name, ", and these are its own values: ",
                             to_string(finding.verdict), ": ", finding.message));
    }
    run.name += cat(" in ", game->command);
  }
  LogReader log(run.log, options_.read);
  log.seek(~std::uint64_t{0});
  throw_if_damaged(log);
  first_ = std::min(first_, log.start().index);
  end_ = std::max(end_, log.position());
  runs_.push_back(std::move(run));
}

void Oscilloscope::read_rows(const OnRow& on_row) const {
  struct Cursor {
    Cursor(const Path& path, const ReadOptions& read) : log(path, read) {}

    LogReader log;
    StepValues values{log.header()};
    Entry entry{};
  };
  std::list<Cursor> sources;
  for (const Run& run : runs_) sources.emplace_back(run.log, options_.read).log.seek(first_);
  const std::size_t columns = runs_.size() * options_.fields.size();
  std::vector<Value> values(columns);
  std::vector<ShapeCache> shapes(columns);
  std::vector<std::optional<Field>> row(columns);
  for (std::uint64_t step = first_; step < end_; ++step) {
    std::size_t column = 0;
    for (Cursor& source : sources) {
      const bool has_step = source.log.position() == step && next_entry(source.log, source.entry, {});
      for (const std::string& path : options_.fields) {
        values[column] = has_step ? source.values.at(source.entry, path).value_or(Value()) : Value();
        row[column] =
            values[column].empty() ? std::nullopt : std::optional(shapes[column].open(values[column]));
        if (row[column] && !is_scalar(row[column]->tag())) row[column].reset();
        ++column;
      }
    }
    on_row(step, row);
  }
}

void Oscilloscope::throw_no_values(const std::string& field) const {
  const std::string log = to_utf8(options_.recordings.front());
  const bool has_all =
      options_.game || LogReader(runs_[0].log, options_.read).header().detail == Detail::full;
  throw Error(Errc::invalid_argument,
              has_all ? cat(log, ": '", field, "' is no number on any of these steps; the paths are in: ",
                            command_line("dump", log), " --state ", first_)
                      : cat(log, ": holds no numbers for '", field,
                            "'; give --game to replay it, or record with --watch or --detail full"));
}

std::vector<Plot> Oscilloscope::plots(bool lenient) {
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
    Plot plot{options_.fields[field], first_, end_ - 1, divergence_, {}};
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      const std::size_t column = run * fields + field;
      plot.traces.push_back(
          {runs_[run].name +
               (not_finite_at[column] ? cat(" (not finite at step ", *not_finite_at[column], ')') : ""),
           columns[column].take()});
    }
    if (std::any_of(plot.traces.begin(), plot.traces.end(),
                    [](const Plot::Trace& trace) { return !trace.points.empty(); })) {
      plots.push_back(std::move(plot));
    } else if (!lenient) {
      throw_no_values(plot.path);
    }
  }
  return plots;
}

void Oscilloscope::write_csv(const std::function<void(std::string_view)>& write) {
  plots();  // So that a wrong path is refused before anything is written.
  std::string line = "step";
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    for (const std::string& field : options_.fields)
      line += ',' + csv_text(runs_.size() == 1 ? field : cat(run == 0 ? "A " : "B ", field));
  }
  write(line + '\n');
  read_rows([&](std::uint64_t step, std::span<const std::optional<Field>> row) {
    line = cat(step);
    for (const std::optional<Field>& value : row)
      line += ',' + (!value ? "" : value->tag() == Tag::boolean ? cat(value->bits()) : describe(*value));
    write(line + '\n');
  });
}

void add_plots(PlotOptions options, Outcome& outcome) {
  constexpr std::size_t max_plots = 3;
  constexpr std::uint64_t steps_before = 90;
  constexpr std::uint64_t steps_after = 150;
  const Finding& finding = outcome.finding;
  if (finding.verdict != Verdict::diverged || !finding.step) return;
  std::vector<std::string>& paths = options.fields;
  for (const Drift& drift : outcome.drifts) paths.push_back(drift.path);
  for (const Difference& field : finding.fields) {
    const bool is_one_field = field.change != Change::capture && field.path.find("[]") == std::string::npos;
    if (is_one_field && paths.size() < 4 * max_plots &&
        std::find(paths.begin(), paths.end(), field.path) == paths.end())
      paths.push_back(field.path);
  }
  if (paths.empty()) return;
  options.from = *finding.step - std::min(*finding.step, steps_before);
  options.to = *finding.step + steps_after;
  try {
    outcome.plots = Oscilloscope(std::move(options)).plots(true);
  } catch (const Error&) {  // The report is whole without.
  }
  if (outcome.plots.size() > max_plots) outcome.plots.resize(max_plots);
}

}  // namespace steplog::detail
