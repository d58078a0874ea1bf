#pragma once

#include "cli/check/baseline.hpp"
#include "cli/check/catalog.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {

/// What came of looking for one cause.
struct Experiment {
  CauseKind kind;
  /// Why it could not be tried.
  std::string obstacle;
  std::optional<Cause> cause;
  /// What that cause is, which is nearly always what was looked for.
  CauseKind found = kind;
};

/// Replays a baseline under the conditions of each cause. It keeps only the differences that come again, and
/// that begin before runs start to differ by themselves.
class Experimenter {
 public:
  Experimenter(PinnedRunner& runner, const Baseline& baseline, const LogSummary& recording, unsigned jobs);

  Experiment run(CauseKind kind);
  /// Looks for runs that differ with no known cause. `explained` says whether some cause was already found.
  Experiment run_unknown(bool explained);

  /// Whether runs differ though nothing is varied.
  [[nodiscard]] bool has_noise() const;
  /// After `run_unknown`: if plain runs agree with each other and not with the pinned one, how the two part.
  [[nodiscard]] const std::optional<Finding>& disturbance() const { return disturbance_; }

 private:
  struct Observation {
    Conditions conditions;
    PinnedRun run;
    std::optional<Finding> departure;
  };

  std::vector<Observation> observe(const std::vector<Conditions>& all);
  [[nodiscard]] std::string obstacle_before(CauseKind kind) const;
  [[nodiscard]] std::string obstacle_after(CauseKind kind, const Observation& first) const;
  [[nodiscard]] std::string what_was_not_varied(CauseKind kind, const std::vector<Observation>& seen) const;
  [[nodiscard]] bool plain_runs_agree() const;
  std::optional<Observation> blame_memory(const Observation& seen);
  [[nodiscard]] bool precedes_noise(const Finding& finding) const;
  bool comes_again(const Observation& seen);
  Cause cause_from(CauseKind kind, const Observation& seen);
  std::vector<CallSite> sites_that_matter(CauseKind kind, const Observation& seen);
  [[nodiscard]] std::vector<Conditions> restores() const;
  std::optional<Cause> watch_between_steps();
  [[nodiscard]] std::optional<Cause> watch_float_mode() const;

  PinnedRunner& runner_;
  const Baseline& baseline_;
  const LogSummary& recording_;
  unsigned jobs_;
  /// Replays in which nothing was varied. If one of these differs, that difference is noise.
  std::vector<Observation> controls_;
  std::optional<Finding> disturbance_;
  bool state_was_watched_ = false;
};

}  // namespace steplog::cli
