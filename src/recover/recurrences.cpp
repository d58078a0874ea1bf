#include "recover/recurrences.hpp"

#include <array>
#include <bit>
#include <random>

#include "steplog/detail/archive/mersenne.hpp"

namespace steplog::detail {
namespace {

using Words = std::span<std::uint64_t>;

constexpr std::uint64_t mask_of(unsigned bits) { return ~std::uint64_t{0} >> (64 - bits); }

// This covers linear congruential generators, PCG, and counters such as SplitMix's.
struct Affine {
  std::uint64_t multiplier;
  std::uint64_t increment;
  unsigned bits;

  std::uint64_t operator()(std::uint64_t x) const { return (multiplier * x + increment) & mask_of(bits); }
  [[nodiscard]] Affine inverse() const {
    return {inverse_of(multiplier), 0 - inverse_of(multiplier) * increment, bits};
  }
};

struct Lehmer {
  static constexpr std::uint64_t modulus = 0x7fffffff;
  std::uint64_t multiplier;

  std::uint64_t operator()(std::uint64_t x) const { return x % modulus * multiplier % modulus; }
  [[nodiscard]] Lehmer inverse() const {
    std::uint64_t result = 1;
    for (std::uint64_t base = multiplier, power = modulus - 2; power != 0;
         power /= 2, base = base * base % modulus)
      result = power % 2 != 0 ? result * base % modulus : result;
    return {result};
  }
};

// A shift to the right is negative.
struct Xorshift {
  std::array<int, 3> shifts;
  unsigned bits;

  [[nodiscard]] std::uint64_t shifted(std::uint64_t x, int by) const {
    return by > 0 ? (x << static_cast<unsigned>(by)) & mask_of(bits) : x >> static_cast<unsigned>(-by);
  }
  std::uint64_t operator()(std::uint64_t x) const {
    for (const int by : shifts) x ^= shifted(x, by);
    return x;
  }
  [[nodiscard]] auto inverse() const {
    return [*this](std::uint64_t x) {
      for (auto by = shifts.rbegin(); by != shifts.rend(); ++by) {
        for (std::uint64_t part = shifted(x, *by); part != 0; part = shifted(part, *by)) x ^= part;
      }
      return x;
    };
  }
};

template <class Next>
Recurrence of_one_word(const Next& next) {
  return {1, [next](Words w) { w[0] = next(w[0]); }, [back = next.inverse()](Words w) { w[0] = back(w[0]); }};
}

template <class Word>
Recurrence xoshiro(unsigned shift, int rotation) {
  return {4, [=](Words s) {
            const auto shifted = static_cast<Word>(s[1] << shift);
            s[2] ^= s[0];
            s[3] ^= s[1];
            s[1] ^= s[2];
            s[0] ^= s[3];
            s[2] ^= shifted;
            s[3] = std::rotl(static_cast<Word>(s[3]), rotation);
          }};
}

template <class Word>
Recurrence xoroshiro(int first, unsigned shift, int last) {
  return {2, [=](Words s) {
            const auto both = static_cast<Word>(s[0] ^ s[1]);
            s[0] = static_cast<Word>(std::rotl(static_cast<Word>(s[0]), first) ^ both ^ (both << shift));
            s[1] = std::rotl(both, last);
          }};
}

Recurrence xorshift128_plus(unsigned middle, unsigned last) {
  return {2, [=](Words s) {
            const std::uint64_t first = s[0] ^ (s[0] << 23U);
            s[0] = s[1];
            s[1] ^= first ^ (first >> middle) ^ (s[1] >> last);
          }};
}

void xorshift128(Words s) {
  const auto first = static_cast<std::uint32_t>(s[0] ^ (s[0] << 11U));
  const std::uint64_t next = s[3] ^ (s[3] >> 19U) ^ first ^ (first >> 8U);
  std::copy(s.begin() + 1, s.end(), s.begin());
  s[3] = next;
}

// A state holds a Mersenne engine as its next outputs, so a draw moves them all along by one.
template <class Engine>
Recurrence mersenne() {
  using Word = detail::MersenneWord<Engine>;
  static constexpr std::size_t n = Engine::state_size;
  static constexpr std::size_t m = Engine::shift_size;
  static constexpr Word low_bits = (Word{1} << Engine::mask_bits) - 1;
  static constexpr auto raw = [](std::uint64_t output) {
    return detail::untemper<Engine>(static_cast<Word>(output));
  };
  static constexpr auto output = [](Word y) {
    y ^= static_cast<Word>((y >> Engine::tempering_u) & Engine::tempering_d);
    y ^= static_cast<Word>((y << Engine::tempering_s) & Engine::tempering_b);
    y ^= static_cast<Word>((y << Engine::tempering_t) & Engine::tempering_c);
    return static_cast<Word>(y ^ (y >> Engine::tempering_l));
  };
  static constexpr auto untwist = [](Word y) {
    return static_cast<Word>((y >> (Engine::word_size - 1)) != 0 ? (y ^ Engine::xor_mask) << 1U | 1U
                                                                 : y << 1U);
  };
  const auto advance = [](Words s) {
    const Word y = (raw(s[0]) & ~low_bits) | (raw(s[1]) & low_bits);
    s[0] = output(static_cast<Word>(raw(s[m]) ^ (y >> 1U) ^ ((y & 1U) != 0 ? Engine::xor_mask : 0)));
    std::rotate(s.begin(), s.begin() + 1, s.end());
  };
  const auto retreat = [](Words s) {
    const Word high = untwist(raw(s[n - 1]) ^ raw(s[m - 1])) & ~low_bits;
    s[n - 1] = output(high | (untwist(raw(s[n - 2]) ^ raw(s[m - 2])) & low_bits));
    std::rotate(s.begin(), s.end() - 1, s.end());
  };
  return {n, advance, retreat};
}

template <class Next>
bool leads_through(const Next& next, std::span<const std::uint64_t> values, std::size_t max_draws,
                   Deadline& deadline) {
  for (std::size_t i = 1; i < values.size(); ++i) {
    std::uint64_t x = next(values[i - 1]);
    std::size_t draws = 1;
    for (; x != values[i] && draws < max_draws; ++draws) x = next(x);
    deadline.spend(8 * draws);
    if (x != values[i]) return false;
  }
  return true;
}

constexpr std::size_t max_draws_in_step = 1024;
constexpr unsigned max_open_bits = 4;

// Two steps that each made one draw give the constants away.
std::optional<Recurrence> learn_affine(unsigned bits, std::span<const std::uint64_t> values,
                                       Deadline& deadline) {
  for (std::size_t i = 1; i < values.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      // The first try is for an increment of 0, with which 0 leads to 0.
      const std::uint64_t from = values[i - 1] - (j != 0 ? values[j - 1] : 0);
      const std::uint64_t to = values[i] - (j != 0 ? values[j] : 0);
      // Each factor of 2 in `from` leaves one more of the multiplier's top bits open.
      const auto twos = static_cast<unsigned>(std::countr_zero(from));
      for (std::uint64_t top = 0; twos <= max_open_bits && top < 1U << twos; ++top) {
        const std::uint64_t known = (to >> twos) * inverse_of(from >> twos) & mask_of(bits - twos);
        const std::uint64_t multiplier = known | (top << 1U << (bits - twos - 1));
        const Affine next{multiplier, (values[i] - multiplier * values[i - 1]) & mask_of(bits), bits};
        const bool only_counts =
            multiplier == 1 && std::min(next.increment, (0 - next.increment) & mask_of(bits)) < 0x10000;
        if (multiplier % 2 != 0 && !only_counts && leads_through(next, values, max_draws_in_step, deadline))
          return of_one_word(next);
      }
    }
  }
  return std::nullopt;
}

std::optional<Recurrence> learn_lehmer(std::span<const std::uint64_t> values, Deadline& deadline) {
  for (std::size_t i = 1; i < values.size(); ++i) {
    const Lehmer next{Lehmer{values[i - 1] % Lehmer::modulus}.inverse()(values[i])};
    if (next.multiplier > 1 && leads_through(next, values, max_draws_in_step, deadline))
      return of_one_word(next);
  }
  return std::nullopt;
}

std::optional<Recurrence> learn_xorshift(unsigned bits, std::span<const std::uint64_t> values,
                                         Deadline& deadline) {
  constexpr std::size_t few_draws = 16;
  const auto shifts = static_cast<int>(bits) - 1;
  for (const int sign : {1, -1}) {
    for (int all = 0; all < shifts * shifts * shifts; ++all) {
      const Xorshift next{{sign * (all % shifts + 1), -sign * (all / shifts % shifts + 1),
                           sign * (all / shifts / shifts + 1)},
                          bits};
      if (leads_through(next, values.last(2), few_draws, deadline) &&
          leads_through(next, values, max_draws_in_step, deadline))
        return of_one_word(next);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Recurrence> common_recurrences(unsigned bits, std::span<const std::uint64_t> neighbors) {
  constexpr std::uint64_t knuth = 6364136223846793005U;
  // A generator of 32 bits is often kept in a `long`.
  std::vector<Recurrence> all{of_one_word(Lehmer{16807}), of_one_word(Lehmer{48271})};
  for (const Affine& next : {Affine{1664525, 1013904223, 32},
                             {1103515245, 12345, 32},
                             {1103515245, 12345, 31},
                             {214013, 2531011, 32},
                             {22695477, 1, 32},
                             {69069, 1, 32},
                             {134775813, 1, 32},
                             {747796405, 2891336453, 32},
                             {1, 0x6d2b79f5, 32},
                             {1, 0x9e3779b9, 32},
                             {0x5deece66d, 11, 48},
                             {1, 0x9e3779b97f4a7c15U, 64},
                             {1, 0xa0761d6478bd642fU, 64},
                             {knuth, 1442695040888963407U, 64},
                             {knuth, 1, 64},
                             {knuth, 0, 64}}) {
    if (next.bits <= bits) all.push_back(of_one_word(next));
  }
  if (bits == 32) {
    all.insert(all.end(), {of_one_word(Xorshift{{13, -17, 5}, 32}),
                           {4, xorshift128},
                           xoshiro<std::uint32_t>(9, 11),
                           xoroshiro<std::uint32_t>(26, 9, 13),
                           mersenne<std::mt19937>()});
    return all;
  }
  for (const std::uint64_t increment : neighbors)
    all.push_back(of_one_word(Affine{knuth, increment | 1U, 64}));
  all.insert(all.end(), {of_one_word(Xorshift{{13, -7, 17}, 64}), of_one_word(Xorshift{{-12, 25, -27}, 64}),
                         xoshiro<std::uint64_t>(17, 45), xoroshiro<std::uint64_t>(24, 16, 37),
                         xoroshiro<std::uint64_t>(55, 14, 36), xoroshiro<std::uint64_t>(49, 21, 28),
                         xorshift128_plus(17, 26), xorshift128_plus(18, 5), mersenne<std::mt19937_64>()});
  return all;
}

std::optional<Recurrence> learn_recurrence(unsigned bits, std::span<const std::uint64_t> values,
                                           Deadline& deadline) {
  // Any three values fit some affine recurrence, and small ones are no generator's.
  constexpr std::size_t min_values = 5;
  constexpr unsigned min_bits = 24;
  if (values.size() < min_values) return std::nullopt;
  const auto used = static_cast<unsigned>(std::bit_width(*std::max_element(values.begin(), values.end())));
  if (used < min_bits) return std::nullopt;
  for (const unsigned width : {31U, 32U, 48U, 63U, 64U}) {
    if (width < used || width > bits || width > used + 4) continue;
    if (std::optional<Recurrence> found = learn_affine(width, values, deadline)) return found;
  }
  if (std::optional<Recurrence> found = used <= 31 ? learn_lehmer(values, deadline) : std::nullopt)
    return found;
  return learn_xorshift(used <= 32 ? 32 : 64, values, deadline);
}

}  // namespace steplog::detail
