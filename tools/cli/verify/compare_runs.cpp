#include "cli/verify/compare_runs.hpp"

#include "cli/diff/log_diff.hpp"
#include "cli/report/advice.hpp"
#include "cli/report/layout_json.hpp"
#include "cli/system/interrupt.hpp"

namespace steplog::cli {
namespace {

// The paths that differ, and those that A watches.
std::vector<FieldPath> paths_of_interest(LogReader& a, std::uint64_t step, const Finding& finding) {
  constexpr std::size_t max_followed = 12;
  std::vector<FieldPath> paths;
  const auto add = [&paths](const FieldPath& path) {
    if (paths.size() < max_followed && std::find(paths.begin(), paths.end(), path) == paths.end())
      paths.push_back(path);
  };
  Entry entry;
  a.seek(step);
  a.next(entry);
  for (const Note& note : entry.notes) {
    if (note.kind == NoteKind::watch) add(FieldPath(note.name));
  }
  for (const Difference& field : finding.fields) add(field.path);
  return paths;
}

void look_at_time(LogReader& a, LogReader& b, std::optional<std::uint64_t> state_step, Outcome& outcome) {
  const Finding& finding = outcome.finding;
  if (finding.verdict == Verdict::inputs_differ)
    outcome.diff->slips = find_slips(a, b, finding.step.value_or(0), {});
  if (!state_step || (finding.verdict != Verdict::diverged && finding.verdict != Verdict::start_differs))
    return;
  const std::vector<FieldPath> paths = paths_of_interest(a, *state_step, finding);
  outcome.diff->slips = find_slips(a, b, *state_step, paths);
  Entry entry;
  a.seek(*state_step);
  const bool has_values =
      a.header().detail == Detail::full || (a.next(entry) && entry.find(NoteKind::watch) != nullptr);
  if (has_values) outcome.diff->drifts = find_drifts(a, b, *state_step, paths, throw_if_interrupted);
  // The gap in what has slipped only follows the thing itself.
  for (const Slip& slip : outcome.diff->slips) {
    std::erase_if(outcome.diff->drifts, [&](const Drift& drift) { return drift.path.is_within(slip.path); });
  }
}

void note_what_follows(const LogDiff& diff, std::vector<std::string>& notes) {
  if (diff.finding.has_other_layout()) return;  // Then their hashes say nothing.
  if (diff.finding.verdict == Verdict::inputs_differ) {
    notes.push_back(diff.state_step ? fmt::format("the states first differ at step {}", *diff.state_step)
                                    : "the states never differ in the steps that both logs have");
  }
  if (!diff.state_step) return;
  if (diff.final_rejoin) {
    notes.push_back(fmt::format("the runs come together again at step {}, and stay so", *diff.final_rejoin));
  } else if (diff.first_rejoin) {
    notes.push_back(
        fmt::format("the runs come together again at step {}, and then part again", *diff.first_rejoin));
  } else {
    notes.emplace_back("the runs never come together again");
  }
}

bool inputs_have_other_layout(const Finding& finding) {
  return std::any_of(finding.fields.begin(), finding.fields.end(),
                     [](const Difference& field) { return field.change >= Change::type; });
}

}  // namespace

Outcome compare_runs(const Path& a, const Path& b, const ReadOptions& options, const LayoutOptions& layout,
                     const OnProgress& on_progress) {
  const auto go_on = [&](double done) {
    throw_if_interrupted();
    if (on_progress) on_progress(done);
  };
  LogDiff diff = diff_logs(a, b, options, go_on, layout);
  Outcome outcome;
  if (!layout.common_fields && is_failure(diff.finding.verdict) &&
      (diff.finding.has_other_layout() || inputs_have_other_layout(diff.finding))) {
    Finding shared = diff_logs(a, b, options, go_on, {true, layout.declared}).finding;
    if (shared.coverage && take_layout_from(shared, diff.finding)) outcome.shared = std::move(shared);
  }
  outcome.recording = to_utf8(a);
  outcome.diff = {to_utf8(b), diff.final_rejoin};
  outcome.diff->declared = layout.declared;
  if (diff.finding.verdict == Verdict::diverged && !outcome.shared)
    outcome.notes.emplace_back("the inputs are the same up to there, so the simulation itself diverged");
  note_what_follows(diff, outcome.notes);
  outcome.finding = std::move(diff.finding);
  if (diff.a.clock.steps_per_second != 0) {
    outcome.log = {std::move(diff.a)};
    outcome.actual = std::move(diff.b);
    LogReader log(a, options);
    add_context(log, outcome);
    if (outcome.finding.verdict == Verdict::length_differs) outcome.log->inputs.clear();
    try {
      LogReader other(b, options);
      outcome.evidence = gather_evidence(outcome.finding, log, other.header(), &other);
      if (!outcome.shared) look_at_time(log, other, diff.state_step, outcome);
    } catch (const Error& error) {
      outcome.finding.warn(fmt::format("the values could not be followed: {}", error.what()));
    }
  }
  outcome.next = advice_after_diff(outcome, diff.a_is_at_fault ? outcome.recording : outcome.diff->other);
  return outcome;
}

}  // namespace steplog::cli
