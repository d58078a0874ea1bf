#include "session/remote/check_hooks.hpp"

#include "compare/checkpoints.hpp"
#include "os/system.hpp"
#include "session/core.hpp"

namespace steplog::detail {

CheckHooks::CheckHooks(Settings settings)
    : settings_(settings),
      probe_step_(reinterpret_cast<LastCall (*)(std::uint64_t, int)>(find_function("steplog_probe_step"))) {
  if (const auto test_block =
          reinterpret_cast<void (*)(const void*)>(find_function("steplog_probe_test_block")))
    test_block(std::make_unique<std::uint64_t>().get());
}

// A game that cannot be asked to draw does so once for each offer, so it is given more offers or fewer.
void CheckHooks::time_offered(const SessionCore& core, Plan& plan) {
  if (core.config().is_live() || plan.steps == 0) return;
  ++offers_;
  const bool only_draws = !core.draw() && settings_.draws > 1 && offers_ % settings_.draws != 0;
  plan.steps = only_draws ? 0 : settings_.steps_per_offer;
}

void CheckHooks::before_step(const SessionCore& core, const InputRef& /*input*/) {
  if (core.past_end()) return;
  for (std::uint32_t i = 0; core.draw() && i < settings_.draws; ++i) {
    if (image_.width() == 0) image_ = Image(320, 240);
    core.draw()(image_, {static_cast<double>(i) / settings_.draws, ""});
  }
  if (settings_.watch_between_steps) state_.check_still_there();
  // A state is known to last only once it has been handed in twice.
  if (states_seen_ >= 2 && state_.lasts() && !outside_change_.step) look_for_outside_change(core.index());
}

void CheckHooks::look_for_outside_change(std::uint64_t index) {
  CurrentState now;
  now.reset(state_.ref());
  if (now.hash() == last_hash_) return;
  outside_change_.verdict = Verdict::diverged;
  outside_change_.step = index;
  compare_states(last_snapshot_, now.hashed_fields(), outside_change_);
}

void CheckHooks::step_began(const SessionCore& core, const InputRef& /*input*/, const Entry* /*replayed*/,
                            LastCall& last_call) {
  if (probe_step_ != nullptr) last_call = probe_step_(core.index(), 1);
}

void CheckHooks::step_returned(std::uint64_t index) {
  if (probe_step_ != nullptr) probe_step_(index, 0);
}

void CheckHooks::state_changed(const SessionCore& core) {
  state_.note(core.state().ref());
  if (!settings_.watch_between_steps || !state_.lasts()) return;
  last_hash_ = core.state().hash();
  last_snapshot_ = core.state().hashed_fields();
  ++states_seen_;
}

}  // namespace steplog::detail
