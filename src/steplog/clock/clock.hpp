#pragma once

#include <cstdint>

namespace steplog {

struct ClockConfig {
  std::uint32_t steps_per_second = 0;
  /// The rate of a slower beat that the steps subdivide, such as enemy thinking. It divides the step rate.
  std::uint32_t source_frames_per_second = 0;
  /// The most steps that one offer of time plans. The rest are dropped.
  std::uint32_t max_catch_up_steps = 4;

  friend bool operator==(const ClockConfig&, const ClockConfig&) = default;
};

/// One tick of the simulation. It lasts `dt_numerator / dt_denominator` seconds.
struct Step {
  std::uint64_t index = 0;
  std::uint64_t source_frame = 0;
  /// The position within the source frame; 0 on the first step of each.
  std::uint32_t phase = 0;
  std::uint32_t dt_numerator = 0;
  std::uint32_t dt_denominator = 0;

  friend bool operator==(const Step&, const Step&) = default;
};

struct Plan {
  std::uint32_t steps = 0;
  /// Steps that were due past the cap. They take no index.
  std::uint64_t dropped_steps = 0;

  friend bool operator==(const Plan&, const Plan&) = default;
};

/// Turns elapsed time into numbered steps, exactly. It never reads the time itself.
class Clock {
 public:
  /// Throws `Errc::invalid_rate` if any of the three numbers is zero or the step rate is above 10^9,
  /// and else `Errc::non_integral_cadence` if the source rate does not divide the step rate.
  explicit Clock(ClockConfig config, std::uint64_t first_index = 0);

  /// Banks the time and plans the steps that it pays for. Throws `Errc::misuse` while steps are planned.
  Plan offer_elapsed(std::uint64_t elapsed_ns);

  /// Hands out one planned step. Throws `Errc::misuse` if none is.
  Step next();

  /// Hands out one step and spends no time. Throws `Errc::misuse` while steps are planned.
  Step command_step() {
    if (planned_steps_ != 0) throw_planned("command_step");
    return advance();
  }

  /// The index of the next step.
  [[nodiscard]] std::uint64_t index() const { return upcoming_.index; }
  [[nodiscard]] std::uint32_t planned_steps() const { return planned_steps_; }
  /// The banked time as a fraction of a step, in [0, 1), for blending two states when drawing.
  [[nodiscard]] double blend() const;
  [[nodiscard]] const ClockConfig& config() const { return config_; }

  /// Makes `index` the next step, and keeps the banked time and the plan.
  void set_index(std::uint64_t index);

 private:
  [[noreturn]] void throw_planned(const char* call) const;
  [[noreturn]] static void throw_exhausted();

  Step advance() {
    if (upcoming_.index == ~std::uint64_t{0}) throw_exhausted();
    const Step step = upcoming_;
    ++upcoming_.index;
    if (++upcoming_.phase == cadence_) {
      upcoming_.phase = 0;
      ++upcoming_.source_frame;
    }
    return step;
  }

  ClockConfig config_;
  std::uint32_t cadence_;
  Step upcoming_;
  std::uint64_t banked_ = 0;  // In billionths of a step.
  std::uint32_t planned_steps_ = 0;
};

}  // namespace steplog
