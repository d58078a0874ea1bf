#pragma once

#include "cli/check/catalog.hpp"
#include "cli/report/outcome.hpp"
#include "cli/why/values.hpp"

namespace steplog::cli {

/// What the log's notes on one kind of change come to. At most one of the three is set. If none is, the log
/// rules that kind out.
struct ChangeVerdict {
  CauseKind kind;
  std::optional<Cause> cause{};
  /// For a change that is there, but has been harmless at other steps or in an experiment.
  std::string hint{};
  /// Why the log cannot tell.
  std::string obstacle{};
};

/// Compares the changes that the player's game made outside its inputs with those that the replay makes. A
/// change that only one side has at the failing step is a cause. It is confirmed if the step gives the log's
/// hash once the replay makes the player's change too.
class LoggedChanges {
 public:
  /// Both must outlive it.
  LoggedChanges(const Scene& scene, ValueSearch& values);

  ChangeVerdict judge_state();
  ChangeVerdict judge_input();

 private:
  using Changes = std::map<std::uint64_t, StepChanges>;
  using Differs = std::function<bool(const StepChanges&, const StepChanges&)>;

  /// The steps at which the two sides differ so.
  [[nodiscard]] std::vector<std::uint64_t> steps_where(const Differs& differs) const;
  [[nodiscard]] std::optional<Recovery> players_state_before(std::uint64_t step) const;
  /// It takes the fields that `own_changes` lacks out of `recovery`, if the replay has changed those too.
  std::optional<Finding> replay_from_players_state(std::uint64_t step, Recovery& recovery,
                                                   const Finding& own_changes) const;
  [[nodiscard]] Finding replay_with_changed_inputs(std::span<const std::uint64_t> steps) const;
  [[nodiscard]] std::string obstacle() const;

  const Scene& scene_;
  ValueSearch& values_;
  bool is_player_watched_;
  bool is_replay_watched_ = false;
  Changes players_;
  Changes replays_;
};

}  // namespace steplog::cli
