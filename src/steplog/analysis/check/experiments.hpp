#pragma once

#include "steplog/analysis/check/catalog.hpp"
#include "steplog/analysis/survey.hpp"

namespace steplog::detail {

/// The game's run of a recording with everything pinned, written as a log for other runs to replay.
/// It need not match the recording, so a game can be examined even if no two plain runs of it agree.
class Baseline {
 public:
  Baseline(Lab& lab, const Path& recording, const Survey& survey);

  /// False if the game did not get as far as its first state.
  [[nodiscard]] bool usable() const { return survey_.has_value(); }
  [[nodiscard]] const Trial& trial() const { return trial_; }
  [[nodiscard]] const Survey& survey() const { return *survey_; }
  [[nodiscard]] const Path& log() const { return log_; }
  /// Steps that have a saved state before them.
  [[nodiscard]] std::vector<std::uint64_t> restore_points() const;

  /// A request to replay it.
  [[nodiscard]] Request request() const;
  /// How a replay of it went otherwise, if it did.
  [[nodiscard]] std::optional<Finding> departure(const Trial& replay) const;

 private:
  Path log_;
  std::uint32_t spacing_;
  Trial trial_;
  std::optional<Survey> survey_;
};

/// What came of looking for one cause.
struct Experiment {
  CauseKind kind;
  /// Why it could not be tried.
  std::string obstacle;
  std::optional<Cause> cause;
};

/// Replays a baseline under each cause's conditions, and keeps the differences that come again.
class Experimenter {
 public:
  Experimenter(Lab& lab, const Baseline& baseline, const Survey& recording, unsigned jobs);

  Experiment run(CauseKind kind);
  /// For runs that differ with no known cause: `explained` says that some cause was found.
  Experiment run_unknown(bool explained);

 private:
  struct Observation {
    Conditions conditions;
    Trial trial;
    std::optional<Finding> departure;
  };

  std::vector<Observation> observe(const std::vector<Conditions>& all);
  [[nodiscard]] std::string obstacle_before(CauseKind kind) const;
  [[nodiscard]] std::string obstacle_after(CauseKind kind, const Observation& first) const;
  [[nodiscard]] bool precedes_noise(const Finding& finding) const;
  bool comes_again(const Observation& seen);
  Cause cause_from(CauseKind kind, const Observation& seen);
  std::vector<CallSite> sites_that_matter(CauseKind kind, const Observation& seen);
  [[nodiscard]] std::vector<Conditions> restores() const;
  std::optional<Cause> watch_between_steps();
  [[nodiscard]] std::optional<Cause> watch_float_mode() const;

  Lab& lab_;
  const Baseline& baseline_;
  const Survey& recording_;
  unsigned jobs_;
  /// Replays with nothing varied. Those that differ all the same are noise.
  std::vector<Observation> controls_;
};

/// Orders findings by their step, with the start first.
inline std::uint64_t position_of(const Finding& finding) { return finding.step ? *finding.step + 1 : 0; }

}  // namespace steplog::detail
