#pragma once

#include "cli/check/examiner.hpp"
#include "cli/game/scene.hpp"

namespace steplog::cli {

/// Makes the experiments of `check` on the steps before a failure. A game may have other bugs than the one
/// that struck the player, so it keeps only the causes that bear on that failure, and turns the others into
/// hints.
class FailureExperiments {
 public:
  using OnExcerpt = std::function<void(std::uint64_t first, std::uint64_t end)>;

  /// `scene` and `outcome` must outlive it.
  FailureExperiments(const Scene& scene, Outcome& outcome, Examination examination, OnExcerpt on_excerpt);

  /// Adds what it finds to the outcome, also if it is interrupted.
  void run();
  Examiner& examiner() { return examiner_; }

 private:
  void examine(const Excerpt& excerpt, const Examination& examination);
  void look_past_failure();
  [[nodiscard]] bool is_relevant(const Experiment& experiment) const;
  [[nodiscard]] bool has_relevant_cause() const;
  void take_findings();
  void take_players_values(Cause& cause);

  const Scene& scene_;
  Outcome& outcome_;
  Examination examination_;
  OnExcerpt on_excerpt_;
  /// Whether the reference has matched the log, so that only a cause at the failing step can say more.
  bool blames_build_;
  Examiner examiner_;
  std::vector<Experiment> experiments_;
  std::optional<std::uint64_t> from_;
};

/// Returns what experiments need to know of the failure in `scene`, with the values that `outcome` has by
/// now.
Question question_about(const Scene& scene, const Outcome& outcome);

}  // namespace steplog::cli
