#pragma once

#include <cstddef>
#include <cstdint>

// The loops that touch every byte of a state. They are compiled once for each instruction set and
// chosen at run time, so that a game built with plain -O2 gets vector code. All give equal results.
//
// This header is compiled with AVX2 enabled too, so it must define no function that the linker could
// share with the rest of the program.
namespace steplog::detail {

/// Room for the state of a streaming XXH3.
struct alignas(64) HashState {
  unsigned char opaque[640];  // NOLINT(modernize-avoid-c-arrays)
};

/// The widest row, in 32-bit words, that the row kernels take.
inline constexpr std::size_t max_row_words = 64;

/// With fewer rows than this, setting the vector code up costs more than it saves.
inline constexpr std::size_t min_bulk_rows = 24;

/// Rows of 32-bit words. Bit i of a mask describes word i of every row.
struct WordRows {
  const std::uint8_t* data;
  std::size_t count;
  std::size_t words;
  std::uint64_t floats;         ///< The word is a float.
  std::uint64_t double_halves;  ///< The word is the upper half of a double.
};

/// One number of one, two, four or eight bytes from each of `count` rows.
struct Column {
  const std::uint8_t* data;
  std::size_t count;
  std::size_t stride;
  std::size_t width;
  bool is_float;
};

inline constexpr std::uint32_t canonical_nan32 = 0x7fc00000U;
inline constexpr std::uint64_t canonical_nan64 = 0x7ff8000000000000U;

/// What a fingerprint's key grows by from one list element to the next.
inline constexpr std::uint32_t key_stride = 0x9e3779b1U;

/// What the key of a 64-bit number's upper half has more than that of its lower half.
inline constexpr std::uint32_t upper_half_key = 0x85ebca6bU;

/// The mixing step of a fingerprint.
[[maybe_unused]] static constexpr std::uint32_t mix32(std::uint32_t x) {
  x ^= x >> 16U;
  x *= 0x7feb352dU;
  x ^= x >> 15U;
  x *= 0x846ca68bU;
  return x ^ (x >> 16U);
}

inline constexpr std::uint32_t batch_rows = 32;

/// A fingerprint that is being taken: its sum so far, and words that are still to be mixed and added. A word
/// of 0 adds nothing.
struct Tally {
  std::uint32_t sum;
  std::uint32_t words[batch_rows];  // NOLINT(modernize-avoid-c-arrays)
};

struct Kernels {
  const char* name;
  std::uint64_t (*hash)(const void* data, std::size_t size);
  void (*hash_begin)(HashState& state);
  void (*hash_more)(HashState& state, const void* data, std::size_t size);
  std::uint64_t (*hash_end)(const HashState& state);
  /// Never false for a NaN; a double that is infinite or nearly so counts too.
  bool (*may_hold_nan)(const WordRows& rows);
  /// Adds the fingerprint of word i of all rows to `sums[i]`. `keys[i]` is its key in the first row.
  void (*fingerprint_rows)(const WordRows& rows, const std::uint32_t* keys, std::uint32_t* sums);
  std::uint32_t (*fingerprint_column)(const Column& column, std::uint32_t key);
  /// Mixes the words of each tally into its sum, and sets them to 0.
  void (*mix_tallies)(Tally* const* tallies, std::size_t count);
  /// Returns the offset of the first byte that differs, or `size`.
  std::size_t (*first_difference)(const std::uint8_t* a, const std::uint8_t* b, std::size_t size);
};

extern const Kernels baseline_kernels;
/// Defined on x86 only.
extern const Kernels avx2_kernels;

/// The fastest set that this CPU runs.
const Kernels& kernels();

/// 64-bit XXH3 with seed 0.
std::uint64_t xxh3(const void* data, std::size_t size);

}  // namespace steplog::detail
