#pragma once

#include <concepts>
#include <cstdint>

#include "steplog/detail/base/compiler.hpp"

#if STEPLOG_HAS_CEREAL
#include <cereal/cereal.hpp>
#endif

namespace steplog {

/// A phase that turns at a fixed frequency, for waves that must repeat exactly. The phase is worked out from
/// a step index in integers, so it never drifts and two oscillators stay locked together. Every result is the
/// same on every platform. It can be a member of a game's state.
class Oscillator {
 public:
  /// Makes an oscillator that stands still at phase 0.
  Oscillator() = default;
  /// Makes an oscillator that turns `cycles` times in every `steps` steps, from phase 0 at index 0. Negative
  /// `cycles` turn it backwards. Throws `Errc::invalid_rate` if `steps` is zero.
  Oscillator(std::int32_t cycles, std::uint32_t steps) { retune(cycles, steps); }

  /// Moves to step `index`, forwards or backwards, in constant time.
  void seek(std::uint64_t index) { index_ = index; }
  /// Moves by so many steps, which may be negative, in constant time.
  void advance(std::int64_t steps = 1) { index_ += static_cast<std::uint64_t>(steps); }
  /// Changes the frequency without a jump in the phase at the current index. The old frequency is forgotten,
  /// so moving backwards from here follows the new one. Throws `Errc::invalid_rate` if `steps` is zero.
  void retune(std::int32_t cycles, std::uint32_t steps);

  /// These do not compile, because a fraction would silently be cut to a whole number.
  Oscillator(std::floating_point auto, auto) = delete;
  void retune(std::floating_point auto, auto) = delete;
  void advance(std::floating_point auto) = delete;

  /// Returns the step that the oscillator is at.
  [[nodiscard]] std::uint64_t index() const { return index_; }
  /// Returns the phase in units of 2^-64 of a turn, rounded down.
  [[nodiscard]] std::uint64_t phase_bits() const;
  /// Returns the phase in turns, in [0, 1).
  [[nodiscard]] double phase() const;
  /// Returns the sine of the phase, to within 10^-8. It does not use the math library.
  [[nodiscard]] double sine() const;

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    double turns = phase();  // This follows from the rest. It is saved so that it can be plotted.
    ar(cereal::make_nvp("phase", turns), cereal::make_nvp("index", index_),
       cereal::make_nvp("cycles", cycles_), cereal::make_nvp("steps", steps_),
       cereal::make_nvp("tuned_at", tuned_at_), cereal::make_nvp("tuned_phase", tuned_phase_));
  }
#endif

  friend bool operator==(const Oscillator&, const Oscillator&) = default;

 private:
  std::uint64_t index_ = 0;
  std::int32_t cycles_ = 0;
  std::uint32_t steps_ = 1;
  std::uint64_t tuned_at_ = 0;
  std::uint64_t tuned_phase_ = 0;
};

}  // namespace steplog
