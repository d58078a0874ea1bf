#pragma once

#include <cereal/cereal.hpp>
#include <concepts>
#include <cstdint>

namespace steplog {

/// A phase that turns at a rational frequency. It is worked out from a step index, in integers, so it never
/// drifts, and two oscillators stay locked for ever. Every result is the same on every platform.
class Oscillator {
 public:
  /// Stands still.
  Oscillator() = default;
  /// Makes `cycles` turns in every `steps` steps, from phase 0 at index 0.
  /// Throws `Errc::invalid_rate` if `steps` is zero, as `retune` does.
  Oscillator(std::int32_t cycles, std::uint32_t steps) { retune(cycles, steps); }

  /// These take constant time, and go either way.
  void seek(std::uint64_t index) { index_ = index; }
  void advance(std::int64_t steps = 1) { index_ += static_cast<std::uint64_t>(steps); }
  /// Changes the frequency from the current index on, and keeps the phase there. The old one is forgotten,
  /// so going back from here follows the new one.
  void retune(std::int32_t cycles, std::uint32_t steps);

  /// A fraction would be cut to a whole number.
  Oscillator(std::floating_point auto, auto) = delete;
  void retune(std::floating_point auto, auto) = delete;
  void advance(std::floating_point auto) = delete;

  [[nodiscard]] std::uint64_t index() const { return index_; }
  /// In 2^-64 of a turn, rounded down.
  [[nodiscard]] std::uint64_t phase_bits() const;
  /// In turns, in [0, 1).
  [[nodiscard]] double phase() const;
  /// The sine of the phase, to within 10^-8, with no math library.
  [[nodiscard]] double sine() const;

  template <class Archive>
  void serialize(Archive& ar) {
    double turns = phase();  // Only to be plotted and stamped: it follows from the rest.
    ar(cereal::make_nvp("phase", turns), cereal::make_nvp("index", index_),
       cereal::make_nvp("cycles", cycles_), cereal::make_nvp("steps", steps_),
       cereal::make_nvp("tuned_at", tuned_at_), cereal::make_nvp("tuned_phase", tuned_phase_));
  }

  friend bool operator==(const Oscillator&, const Oscillator&) = default;

 private:
  std::uint64_t index_ = 0;
  std::int32_t cycles_ = 0;
  std::uint32_t steps_ = 1;
  std::uint64_t tuned_at_ = 0;
  std::uint64_t tuned_phase_ = 0;
};

}  // namespace steplog
