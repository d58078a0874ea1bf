#pragma once

#include "cli/check/experiments.hpp"

namespace steplog::cli {

/// Makes the experiments of `check` on one build and one log. If the pinned game turns out not to be the game
/// that people run, it makes them again with less of it pinned. `check` and `why` use it.
class Examiner {
 public:
  explicit Examiner(Game game) : runner_(std::move(game)) {}

  /// Replaces the results of any earlier call. If it is interrupted, those that were finished are kept.
  void examine(const Path& log, const Examination& examination);

  [[nodiscard]] const std::vector<Experiment>& experiments() const { return experiments_; }
  [[nodiscard]] bool has_found_cause() const;
  PinnedRunner& runner() { return runner_; }
  /// The pinned run, or null if there was none.
  [[nodiscard]] const Baseline* baseline() const {
    return baseline_ && baseline_->usable() ? &*baseline_ : nullptr;
  }

 private:
  std::optional<Experimenter> start_experiments(const Path& log, const LogSummary& summary,
                                                const Examination& examination);
  void run_experiments(Experimenter& experimenter, const Examination& examination);
  void examine_thoroughly(const Path& log, const LogSummary& summary, const Examination& examination);
  bool pin_less(const std::string& trouble);
  void doubt_memory();
  [[nodiscard]] bool has_found(CauseKind kind) const;

  PinnedRunner runner_;
  std::optional<Baseline> baseline_;
  std::vector<Experiment> experiments_;
};

}  // namespace steplog::cli
