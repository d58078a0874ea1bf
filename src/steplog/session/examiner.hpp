#pragma once

#include "steplog/session/remote.hpp"

namespace steplog::detail {

/// What `steplog check` and `steplog debug` have done inside the game, around its steps.
class Examiner {
 public:
  Examiner(const Request& request, Exchange exchange);

  /// Told of the state at the start, and after each step.
  void after_state(const StateRef& state, Sample& sample);
  /// Draws as often as asked, and looks for a change that no step made.
  void before_step(std::uint64_t index, const DrawFunction& draw);
  /// Returns what must be called last of all before the step runs, or null.
  LastCall step_begins(std::uint64_t index);
  void step_ends(std::uint64_t index) const;
  /// How many steps a replay plans for this offer of time.
  std::uint32_t steps_for_offer(bool can_draw);

  void fill_in(Reply& reply) const;

 private:
  void write_debugger_script(std::uint64_t index) const;

  const Request& request_;
  Exchange exchange_;
  LastCall (*probe_)(std::uint64_t index, int begins);
  StateRef state_;
  /// Whether the state is one lasting object, which can be looked at between steps.
  bool state_lasts_ = true;
  std::uint64_t states_seen_ = 0;
  std::uint64_t hash_ = 0;
  Value snapshot_;
  Finding outside_change_;
  std::uint64_t offers_ = 0;
  Image image_;
};

}  // namespace steplog::detail
