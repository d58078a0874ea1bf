#pragma once

#include <cereal/cereal.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

#include "steplog/base/error.hpp"

namespace steplog {

/// A random generator whose every result is the same on every compiler and CPU, which the standard
/// distributions and `std::shuffle` do not promise. It is SplitMix64: eight bytes of state, period 2^64.
///
/// It is on purpose not a standard "uniform random bit generator", so that it cannot be handed to them.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed = 0) : state_(seed) {}

  /// 64 random bits.
  constexpr std::uint64_t next() {
    state_ += 0x9e3779b97f4a7c15U;
    std::uint64_t bits = state_;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  /// Uniform in [0, bound): `next() % bound`, drawn again while `next()` is below 2^64 mod `bound`.
  /// Throws `Errc::misuse` if `bound` is zero.
  constexpr std::uint64_t below(std::uint64_t bound) {
    if (bound == 0) throw Error(Errc::misuse, "Random::below(0): the range is empty");
    const std::uint64_t biased = (0 - bound) % bound;
    std::uint64_t bits = next();
    while (bits < biased) bits = next();
    return bits % bound;
  }

  /// Uniform in [low, high], both included: `low + below(high - low + 1)`.
  /// Throws `Errc::misuse` if `low` is above `high`.
  template <std::integral Int>
  constexpr Int between(Int low, std::type_identity_t<Int> high) {
    if (low > high) throw Error(Errc::misuse, "Random::between: low is above high");
    const std::uint64_t count = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;
    return static_cast<Int>(static_cast<std::uint64_t>(low) + (count == 0 ? next() : below(count)));
  }

  /// Uniform in [low, high): `low + (high - low) * unit()`, each operation rounded alone, drawn again if
  /// that rounds up to `high`. Gives `low` if the two are equal. Throws `Errc::misuse` unless `low <= high`
  /// and their distance is finite.
  float between(float low, float high);
  double between(double low, double high);

  /// Uniform in [0, 1): the top 24 bits of `next()`, over 2^24.
  constexpr float unit() { return static_cast<float>(next() >> 40U) * 0x1p-24F; }
  /// Uniform in [0, 1): the top 53 bits of `next()`, over 2^53.
  constexpr double unit_double() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  /// True `times` in `out_of`: `below(out_of) < times`.
  constexpr bool chance(std::uint64_t times, std::uint64_t out_of) { return below(out_of) < times; }

  /// For each n from the size down to 2, swaps item n - 1 with item `below(n)`.
  template <class Items>
  constexpr void shuffle(Items& items) {
    using std::swap;
    for (std::size_t n = std::size(items); n > 1; --n) {
      swap(items[n - 1], items[static_cast<std::size_t>(below(n))]);
    }
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::make_nvp("state", state_));
  }

  friend constexpr bool operator==(const Random&, const Random&) = default;

 private:
  std::uint64_t state_;
};

}  // namespace steplog
