#include "steplog/clock.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "steplog/error.hpp"

namespace steplog {
namespace {

using detail::cat;

constexpr std::uint64_t billion = 1'000'000'000;

std::uint32_t cadence_of(const ClockConfig& config) {
  const std::uint32_t steps = config.steps_per_second;
  const std::uint32_t frames = config.source_frames_per_second;
  if (steps == 0 || frames == 0 || config.max_catch_up_steps == 0 || steps > billion) {
    throw Error(Errc::invalid_rate,
                cat("clock of ", steps, " steps and ", frames, " source frames a second, catching up ",
                    config.max_catch_up_steps, ": none may be zero, nor the step rate above ", billion));
  }
  if (steps % frames != 0) {
    throw Error(Errc::non_integral_cadence,
                cat("clock: ", frames, " source frames a second do not divide ", steps, " steps a second"));
  }
  return steps / frames;
}

}  // namespace

Clock::Clock(ClockConfig config, std::uint64_t first_index) : config_(config), cadence_(cadence_of(config)) {
  set_index(first_index);
}

void Clock::set_index(std::uint64_t index) {
  upcoming_ = {index, index / cadence_, static_cast<std::uint32_t>(index % cadence_), 1,
               config_.steps_per_second};
}

Plan Clock::offer_elapsed(std::uint64_t elapsed_ns) {
  if (planned_steps_ != 0) throw_planned("offer_elapsed");
  // Whole seconds are taken apart so that nothing needs 128 bits. A step lasts at least a nanosecond, so
  // no more steps are due than nanoseconds were offered.
  const std::uint64_t fraction = banked_ + (elapsed_ns % billion) * config_.steps_per_second;
  const std::uint64_t due = (elapsed_ns / billion) * config_.steps_per_second + fraction / billion;
  banked_ = fraction % billion;
  planned_steps_ = static_cast<std::uint32_t>(std::min<std::uint64_t>(due, config_.max_catch_up_steps));
  return {planned_steps_, due - planned_steps_};
}

Step Clock::next() {
  if (planned_steps_ == 0) throw Error(Errc::misuse, "next: no step is planned");
  --planned_steps_;
  return advance();
}

double Clock::blend() const { return static_cast<double>(banked_) / static_cast<double>(billion); }

void Clock::throw_planned(const char* call) const {
  throw Error(Errc::misuse, cat(call, ": first take the ", detail::counted(planned_steps_, "planned step")));
}

void Clock::throw_exhausted() { throw Error(Errc::limit, "the clock has run out of step indexes"); }

}  // namespace steplog
