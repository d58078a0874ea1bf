#pragma once

#include "session/remote/lasting_state.hpp"
#include "session/step_observer.hpp"
#include "steplog/image.hpp"

namespace steplog::detail {

/// What `steplog check` needs done inside the game, around its steps. It tells the preloaded probe where each
/// step begins and ends, draws extra frames, changes how many steps a frame runs, and looks for changes to
/// the state between steps. It also learns the facts about the game that decide which experiments can be
/// tried.
class CheckHooks final : public StepObserver {
 public:
  struct Settings {
    /// How many frames to draw before each step.
    std::uint32_t draws;
    /// How many steps to plan for each offer of time.
    std::uint32_t steps_per_offer;
    bool watch_between_steps;
  };

  explicit CheckHooks(Settings settings);

  void time_offered(const SessionCore& core, Plan& plan) override;
  void before_step(const SessionCore& core, const InputRef& input) override;
  void step_began(const SessionCore& core, const InputRef& input, const Entry* replayed,
                  LastCall& last_call) override;
  void step_returned(std::uint64_t index) override;
  void state_changed(const SessionCore& core) override;

  [[nodiscard]] bool game_offers_time() const { return offers_ != 0; }
  [[nodiscard]] const LastingState& state() const { return state_; }
  /// This has a step if the state changed just before that step, outside any step.
  [[nodiscard]] const Finding& outside_change() const { return outside_change_; }

 private:
  void look_for_outside_change(std::uint64_t index);

  const Settings settings_;
  /// The probe's `steplog_probe_step`, or null if no probe is loaded.
  LastCall (*const probe_step_)(std::uint64_t index, int begins);
  std::uint64_t offers_ = 0;
  Image image_;

  LastingState state_;
  std::uint64_t states_seen_ = 0;
  std::uint64_t last_hash_ = 0;
  Value last_snapshot_;
  Finding outside_change_;
};

}  // namespace steplog::detail
