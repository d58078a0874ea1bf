#include "steplog/analysis/compare_runs.hpp"

#include "steplog/analysis/advice.hpp"
#include "steplog/diff/diff.hpp"

namespace steplog::detail {
namespace {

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
  }
  outcome.next = advice_after_diff(outcome);
  return outcome;
}

}  // namespace steplog::detail
