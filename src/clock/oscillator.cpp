#include "steplog/oscillator.hpp"

#include <algorithm>
#include <array>

#include "steplog/error.hpp"

namespace steplog {
namespace {

std::uint64_t residue(std::int64_t number, std::int64_t modulus) {
  return static_cast<std::uint64_t>((number % modulus + modulus) % modulus);
}

}  // namespace

void Oscillator::retune(std::int32_t cycles, std::uint32_t steps) {
  if (steps == 0) throw Error(Errc::invalid_rate, "Oscillator: a cycle cannot take zero steps");
  if (cycles == cycles_ && steps == steps_) return;  // The phase that is kept is rounded.
  tuned_phase_ = phase_bits();
  tuned_at_ = index_;
  cycles_ = cycles;
  steps_ = steps;
}

std::uint64_t Oscillator::phase_bits() const {
  const std::uint32_t steps = std::max<std::uint32_t>(steps_, 1);  // A loaded state may hold anything.
  const std::uint64_t part =
      residue(static_cast<std::int64_t>(index_ - tuned_at_), steps) * residue(cycles_, steps) % steps;
  // part * 2^64 / steps, by long division in two digits of 32 bits.
  const std::uint64_t high = (part << 32U) / steps;
  const std::uint64_t low = ((part << 32U) % steps << 32U) / steps;
  return tuned_phase_ + (high << 32U) + low;
}

double Oscillator::phase() const {
  const volatile auto rounded = static_cast<double>(phase_bits());  // Or an x87 would keep more bits.
  return std::min(rounded * 0x1p-64, 1 - 0x1p-53);
}

// Taylor's series of sin(x * pi / 2) over a quarter turn, in fixed point with 31 bits of fraction.
double Oscillator::sine() const {
  constexpr std::int64_t one = std::int64_t{1} << 31U;
  constexpr std::array<std::int64_t, 7> terms{122,       -7728,       344545,    -10053990,
                                              171138612, -1387197337, 3373259426};
  const std::uint64_t bits = phase_bits();
  const auto within = static_cast<std::int64_t>((bits << 2U) >> 33U);
  const std::int64_t x = ((bits >> 62U) & 1U) != 0 ? one - within : within;
  std::int64_t sum = 0;
  for (const std::int64_t term : terms) sum = sum * (x * x / one) / one + term;
  const std::int64_t magnitude = std::min(sum * x / one, one);
  return static_cast<double>((bits >> 63U) != 0 ? -magnitude : magnitude) * 0x1p-31;
}

}  // namespace steplog
