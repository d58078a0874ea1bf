#pragma once

#include "cli/check/baseline.hpp"
#include "cli/check/surroundings.hpp"
#include "cli/check/variations.hpp"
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

/// Which experiments to make on a log, and what is known beforehand.
struct Examination {
  std::vector<CauseKind> kinds;
  unsigned jobs = 0;
  /// Whether a long log, too, gets each experiment by itself.
  bool is_thorough = false;
  bool game_starts = true;
  /// How a replay with nothing pinned has gone.
  std::optional<Finding> plain_replay{};
  std::optional<Question> question{};
  OnProgress on_progress{};

  void tell_progress(double done) const {
    if (on_progress) on_progress(done);
  }
};

inline constexpr const char* nothing_to_watch =
    "the game cannot be drawn, and its state is not one lasting object that can be watched";

/// One replay of a baseline, and how it departed from that.
struct Observation {
  Conditions conditions;
  PinnedRun run;
  std::optional<Finding> departure;
};

/// Replays a baseline under the conditions of each cause. It keeps only the differences that come again, and
/// that begin before runs start to differ by themselves.
class Experimenter {
 public:
  /// All the arguments must outlive it.
  Experimenter(PinnedRunner& runner, const Baseline& baseline, const LogSummary& recording,
               const Examination& examination)
      : runner_(runner), baseline_(baseline), recording_(recording), examination_(examination) {}

  Experiment run(CauseKind kind);
  /// Looks for runs that differ with no known cause. `explained` spares it the runs with nothing pinned.
  Experiment run_unknown(bool explained);

  /// Whether runs differ though nothing is varied.
  bool has_noise();
  /// After `run_unknown`: if plain runs agree with each other and not with the pinned one, how the two part.
  [[nodiscard]] const std::optional<Finding>& disturbance() const { return disturbance_; }

  // These are the parts of `run`, for a caller that varies the conditions of many causes at once.
  [[nodiscard]] std::string obstacle_before(CauseKind kind) const;
  [[nodiscard]] std::vector<Conditions> conditions_for(CauseKind kind) const;
  std::vector<Observation> observe(const std::vector<Conditions>& all);
  /// Takes runs that did not depart as proof that there is no noise.
  void take_as_controls(std::vector<Observation> clean) { controls_ = std::move(clean); }
  /// Returns the result for a cause whose conditions made no difference to the runs in `seen`.
  [[nodiscard]] Experiment found_nothing(CauseKind kind, const std::vector<Observation>& seen) const;

 private:
  const std::vector<Observation>& controls();
  std::optional<Cause> explain_by_surroundings(CauseKind kind, std::vector<Observation>& seen);
  bool is_steady_noise(const std::vector<Observation>& seen);
  [[nodiscard]] std::string obstacle_after(CauseKind kind, const Observation& first) const;
  [[nodiscard]] std::string what_was_not_varied(CauseKind kind, const std::vector<Observation>& seen) const;
  [[nodiscard]] bool plain_runs_agree() const;
  std::optional<Observation> blame_memory(const Observation& seen);
  bool precedes_noise(const Finding& finding);
  bool comes_again(const Observation& seen);
  Cause cause_from(CauseKind kind, const Observation& seen);
  std::vector<CallSite> sites_that_matter(CauseKind kind, const Observation& seen);
  [[nodiscard]] std::vector<Conditions> restores() const;
  std::optional<Cause> watch_between_steps();
  [[nodiscard]] std::optional<Cause> watch_float_mode() const;

  PinnedRunner& runner_;
  const Baseline& baseline_;
  const LogSummary& recording_;
  const Examination& examination_;
  /// Replays in which nothing was varied. If one of these differs, that difference is noise. They are made
  /// when they are first needed.
  std::vector<Observation> controls_;
  std::optional<Finding> disturbance_;
  bool state_was_watched_ = false;
};

}  // namespace steplog::cli
