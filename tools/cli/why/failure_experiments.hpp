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

  /// Adds what it finds to the outcome, also if it is interrupted. If it must go back to the start of a long
  /// log, it takes only so many `replays` to see whether any condition matters, and more only to tell which.
  void run(std::uint64_t replays);
  /// Whether the experiments had better come after the trace. That is so if they need long replays, and if
  /// the log does not show that the player had another locale or other files.
  [[nodiscard]] bool can_wait() const;
  /// A run that has told which files and variables the game uses, or null if there was none.
  [[nodiscard]] const PinnedRun* probed_run() const;
  Examiner& examiner() { return examiner_; }
  /// Whether the failure has come again from the start of a long log, with many conditions varied.
  [[nodiscard]] bool was_steady() const { return steady_run_.has_value(); }
  /// Returns the places at which the failing step calls libm.
  std::vector<CallSite> libm_calls();

 private:
  [[nodiscard]] bool needs_locale() const;
  bool is_steady(const Excerpt& excerpt, std::uint64_t replays);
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
  /// The last replay of a long excerpt that has failed just as before, with all conditions varied.
  std::optional<PinnedRun> steady_run_;
};

/// Returns what experiments need to know of the failure in `scene`, with the values that `outcome` has by
/// now.
Question question_about(const Scene& scene, const Outcome& outcome);

}  // namespace steplog::cli
