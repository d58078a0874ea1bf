#include "steplog/analysis/compare_runs.hpp"

#include "steplog/analysis/advice.hpp"
#include "steplog/diff/diff.hpp"
#include "steplog/state/describe.hpp"

namespace steplog::detail {
namespace {

// The paths that differ, and those that A watches.
std::vector<std::string> paths_of_interest(LogReader& a, std::uint64_t step, const Finding& finding) {
  constexpr std::size_t max_followed = 12;
  std::vector<std::string> paths;
  const auto add = [&paths](const std::string& path) {
    if (paths.size() < max_followed && std::find(paths.begin(), paths.end(), path) == paths.end())
      paths.push_back(path);
  };
  Entry entry;
  a.seek(step);
  a.next(entry);
  for (const Note& note : entry.notes) {
    if (note.kind == NoteKind::watch) add(note.name);
  }
  for (const Difference& field : finding.fields) add(field.path);
  return paths;
}

void look_at_time(LogReader& a, LogReader& b, std::optional<std::uint64_t> state_step, Outcome& outcome) {
  const Finding& finding = outcome.finding;
  if (finding.verdict == Verdict::inputs_differ)
    outcome.slips = find_slips(a, b, finding.step.value_or(0), {});
  if (!state_step || (finding.verdict != Verdict::diverged && finding.verdict != Verdict::start_differs))
    return;
  const std::vector<std::string> paths = paths_of_interest(a, *state_step, finding);
  outcome.slips = find_slips(a, b, *state_step, paths);
  Entry entry;
  a.seek(*state_step);
  const bool has_values =
      a.header().detail == Detail::full || (a.next(entry) && entry.find(NoteKind::watch) != nullptr);
  if (has_values) outcome.drifts = find_drifts(a, b, *state_step, paths, throw_if_interrupted);
  // The gap in what has slipped only follows the thing itself.
  for (const Slip& slip : outcome.slips) {
    std::erase_if(outcome.drifts,
                  [&](const Drift& drift) { return slip.path.empty() || is_within(drift.path, slip.path); });
  }
}

void note_what_follows(const LogDiff& diff, std::vector<std::string>& notes) {
  if (diff.finding.verdict == Verdict::inputs_differ) {
    notes.push_back(diff.state_step ? cat("the states first differ at step ", *diff.state_step)
                                    : "the states never differ in the steps that both logs have");
  }
  if (!diff.state_step) return;
  if (diff.final_rejoin) {
    notes.push_back(cat("the runs come together again at step ", *diff.final_rejoin, ", and stay so"));
  } else if (diff.first_rejoin) {
    notes.push_back(
        cat("the runs come together again at step ", *diff.first_rejoin, ", and then part again"));
  } else {
    notes.emplace_back("the runs never come together again");
  }
}

}  // namespace

Outcome compare_runs(const Path& a, const Path& b, const ReadOptions& options,
                     const OnProgress& on_progress) {
  LogDiff diff = diff_logs(a, b, options, [&](double done) {
    throw_if_interrupted();
    if (on_progress) on_progress(done);
  });
  Outcome outcome;
  outcome.recording = to_utf8(a);
  outcome.other = to_utf8(b);
  outcome.rejoins = diff.final_rejoin;
  if (diff.finding.verdict == Verdict::diverged)
    outcome.notes.emplace_back("the inputs are the same up to there, so the simulation itself diverged");
  note_what_follows(diff, outcome.notes);
  outcome.finding = std::move(diff.finding);
  if (diff.a.clock.steps_per_second != 0) {
    outcome.expected = std::move(diff.a);
    outcome.actual = std::move(diff.b);
    LogReader log(a, options);
    add_context(log, outcome);
    if (outcome.finding.verdict == Verdict::length_differs) outcome.inputs.clear();
    try {
      LogReader other(b, options);
      look_at_time(log, other, diff.state_step, outcome);
    } catch (const Error& error) {
      outcome.finding.warnings.push_back(cat("the values could not be followed: ", error.what()));
    }
  }
  outcome.next = advice_after_diff(outcome);
  return outcome;
}

}  // namespace steplog::detail
