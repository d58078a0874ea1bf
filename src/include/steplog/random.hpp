#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

#include "steplog/detail/base/compiler.hpp"
#include "steplog/error.hpp"

#if STEPLOG_HAS_CEREAL
#include <cereal/cereal.hpp>
#endif

namespace steplog {

/// A random generator whose results are the same with every compiler and CPU. The standard distributions and
/// `std::shuffle` do not promise that, so this class is deliberately not a "uniform random bit generator" and
/// cannot be passed to them. Make it a member of the game's state.
///
/// The algorithm is SplitMix64, which has eight bytes of state and a period of 2^64. Each comment below gives
/// the exact formula, which never changes.
class Random {
 public:
  /// Makes a generator. Any seed is good, and equal seeds give equal results.
  explicit constexpr Random(std::uint64_t seed) : state_(seed) {}
  /// Makes one with the seed 0.
  constexpr Random() = default;

  /// Returns 64 random bits.
  constexpr std::uint64_t next() {
    state_ += 0x9e3779b97f4a7c15U;
    std::uint64_t bits = state_;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  /// Returns a uniform number in [0, bound). It is `next() % bound`, drawn again while `next()` is below 2^64
  /// mod `bound`. Throws `Errc::misuse` if `bound` is zero.
  constexpr std::uint64_t below(std::uint64_t bound) {
    if (bound == 0) throw_misuse("Random::below(0): the range is empty");
    const std::uint64_t biased = (0 - bound) % bound;
    std::uint64_t bits = next();
    while (bits < biased) bits = next();
    return bits % bound;
  }

  /// Returns a uniform integer from `low` to `high`, both included. It is `low + below(high - low + 1)`.
  /// Throws `Errc::misuse` if `low` is above `high`.
  template <std::integral Int>
  constexpr Int between(Int low, std::type_identity_t<Int> high) {
    if (low > high) throw_misuse("Random::between: low is above high");
    const std::uint64_t count = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;
    return static_cast<Int>(static_cast<std::uint64_t>(low) + (count == 0 ? next() : below(count)));
  }

  /// Returns a uniform number in [low, high), or `low` if the two are equal. It is `low + (high - low) *
  /// unit()`, with each operation rounded alone, and drawn again if that rounds up to `high`. Throws
  /// `Errc::misuse` unless `low <= high` and their distance is finite.
  float between(float low, float high);
  /// Does the same in double precision, with `unit_double()`.
  double between(double low, double high);

  /// Returns a uniform number in [0, 1): the top 24 bits of `next()`, divided by 2^24.
  constexpr float unit() { return static_cast<float>(next() >> 40U) * 0x1p-24F; }
  /// Returns a uniform number in [0, 1): the top 53 bits of `next()`, divided by 2^53.
  constexpr double unit_double() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  /// Returns true with a probability of `times` in `out_of`. It is `below(out_of) < times`. Throws
  /// `Errc::misuse` if `out_of` is zero.
  constexpr bool chance(std::uint64_t times, std::uint64_t out_of) { return below(out_of) < times; }

  /// Puts an array or a vector in random order. For each n from the size down to 2, it swaps item n - 1 with
  /// item `below(n)`.
  template <class Items>
  constexpr void shuffle(Items& items) {
    using std::swap;
    for (std::size_t n = std::size(items); n > 1; --n) {
      swap(items[n - 1], items[static_cast<std::size_t>(below(n))]);
    }
  }

#if STEPLOG_HAS_CEREAL
  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::make_nvp("state", state_));
  }
#endif

  friend constexpr bool operator==(const Random&, const Random&) = default;

 private:
  [[noreturn]] static void throw_misuse(const char* message);

  std::uint64_t state_ = 0;
};

}  // namespace steplog
