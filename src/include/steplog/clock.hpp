#pragma once

#include <cstdint>

namespace steplog {

/// The rates of a fixed-step clock. A log replays only under the two rates that it was recorded with.
struct ClockConfig {
  /// How many steps make one second, from 1 to 10^9.
  std::uint32_t steps_per_second = 0;
  /// The rate of a slower beat that the steps subdivide, such as that of enemy thinking. It must divide the
  /// step rate. If the game has no such beat, give the step rate again.
  std::uint32_t source_frames_per_second = 0;
  /// The most steps that one call of `offer_elapsed` plans. Any more that are due are dropped, so that a slow
  /// frame does not lead to slower ones.
  std::uint32_t max_catch_up_steps = 4;

  friend bool operator==(const ClockConfig&, const ClockConfig&) = default;
};

/// One tick of the simulation. It lasts `dt_numerator / dt_denominator` seconds.
struct Step {
  /// The number of this step. Steps count up from 0 with no gaps.
  std::uint64_t index = 0;
  /// The number of the source frame that this step belongs to.
  std::uint64_t source_frame = 0;
  /// The position of this step within its source frame. It is 0 on the first step of each.
  std::uint32_t phase = 0;
  std::uint32_t dt_numerator = 0;
  std::uint32_t dt_denominator = 0;

  friend bool operator==(const Step&, const Step&) = default;
};

/// The steps that an amount of elapsed time pays for.
struct Plan {
  /// How many steps to run now.
  std::uint32_t steps = 0;
  /// How many more were due, beyond `max_catch_up_steps`. They are never run, and take no index.
  std::uint64_t dropped_steps = 0;

  friend bool operator==(const Plan&, const Plan&) = default;
};

/// Turns elapsed time into numbered steps. It counts in integers, so it never drifts. It does not read the
/// time itself: the game measures it and calls `offer_elapsed`. A Session has a Clock of its own, so a game
/// needs one only with a Recorder.
class Clock {
 public:
  /// Makes a clock whose first step has the number `first_index`. Throws `Errc::invalid_rate` if any number
  /// in `config` is zero or the step rate is above 10^9. Throws `Errc::non_integral_cadence` if the source
  /// rate does not divide the step rate.
  explicit Clock(ClockConfig config, std::uint64_t first_index = 0);

  /// Adds the nanoseconds that have passed since the last call, and plans the whole steps that are now due.
  /// Time that is left over is kept for the next call. Throws `Errc::misuse` if some planned steps have not
  /// been taken.
  Plan offer_elapsed(std::uint64_t elapsed_ns);

  /// Takes one of the planned steps, and returns it. Throws `Errc::misuse` if none is planned.
  Step next();

  /// Returns the next step without waiting for time to pass, as a replay or a turn-based game needs. Throws
  /// `Errc::misuse` if some planned steps have not been taken.
  Step command_step() {
    if (planned_steps_ != 0) throw_planned("command_step");
    return advance();
  }

  /// Returns the index of the next step.
  [[nodiscard]] std::uint64_t index() const { return upcoming_.index; }
  /// Returns how many planned steps have not been taken yet.
  [[nodiscard]] std::uint32_t planned_steps() const { return planned_steps_; }
  /// Returns the time that is left over as a fraction of a step, in [0, 1). Use it to blend two states when
  /// drawing.
  [[nodiscard]] double blend() const;
  /// Returns the rates. The reference lasts as long as the clock.
  [[nodiscard]] const ClockConfig& config() const { return config_; }

  /// Makes `index` the next step. The leftover time and the number of planned steps stay as they are.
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
