// The bodies of the kernels, included once for each instruction set. They are plain loops for the
// compiler to vectorize, and use no library template, whose code the linker would share between the sets.

#include <cstring>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "steplog/detail/base/kernels.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays)
namespace steplog::detail {
namespace {

static_assert(sizeof(XXH3_state_t) <= sizeof(HashState));
static_assert(alignof(XXH3_state_t) <= 64);

// Several rows are handled as one long row, so that the inner loop fills whole vectors at any width.
constexpr std::size_t max_tile_words = 8 * max_row_words;
constexpr std::int32_t magnitude = 0x7fffffff;
constexpr std::int32_t float_infinity = 0x7f800000;
constexpr std::int32_t double_exponent = 0x7ff00000;

std::uint64_t hash(const void* data, std::size_t size) { return XXH3_64bits(data, size); }

void hash_begin(HashState& state) {
  auto* xxh = reinterpret_cast<XXH3_state_t*>(state.opaque);
  XXH3_INITSTATE(xxh);
  XXH3_64bits_reset(xxh);
}

void hash_more(HashState& state, const void* data, std::size_t size) {
  XXH3_64bits_update(reinterpret_cast<XXH3_state_t*>(state.opaque), data, size);
}

std::uint64_t hash_end(const HashState& state) {
  return XXH3_64bits_digest(reinterpret_cast<const XXH3_state_t*>(state.opaque));
}

template <class Word>
std::uint32_t word_at(const std::uint8_t* data) {
  Word word = 0;
  std::memcpy(&word, data, sizeof word);
  return word;
}

std::uint32_t with_nan_folded(std::uint32_t word, std::int32_t mask) {
  return (static_cast<std::int32_t>(word) & mask) > float_infinity ? canonical_nan32 : word;
}

std::size_t tile_rows_of(const WordRows& rows) {
  const std::size_t wanted = rows.words > 32 ? 8 : rows.words > 16 ? 16 : rows.words > 8 ? 32 : 64;
  return rows.count < wanted ? rows.count : wanted;
}

// For each word of a tile, the bits that are above `float_infinity` if it is a NaN.
void fill_masks(const WordRows& rows, std::size_t tile, std::int32_t* masks) {
  for (std::size_t i = 0; i < rows.words; ++i) {
    const bool is_float = ((rows.floats >> i) & 1U) != 0;
    const bool is_half = ((rows.double_halves >> i) & 1U) != 0;
    masks[i] = is_float ? magnitude : is_half ? double_exponent : 0;
  }
  for (std::size_t done = rows.words; done < tile; done *= 2) {
    std::memcpy(masks + done, masks, sizeof *masks * (done < tile - done ? done : tile - done));
  }
}

bool may_hold_nan(const WordRows& rows) {
  const std::size_t tile = tile_rows_of(rows) * rows.words;
  std::int32_t masks[max_tile_words];
  fill_masks(rows, tile, masks);
  std::int32_t largest = 0;
  const std::size_t total = rows.count * rows.words;
  for (std::size_t first = 0; first < total; first += tile) {
    const std::uint8_t* data = rows.data + 4 * first;
    const std::size_t length = total - first < tile ? total - first : tile;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < length; ++i) {
      const std::int32_t masked = static_cast<std::int32_t>(word_at<std::uint32_t>(data + 4 * i)) & masks[i];
      largest = masked > largest ? masked : largest;
    }
  }
  return largest > float_infinity;
}

void fingerprint_rows(const WordRows& rows, const std::uint32_t* keys, std::uint32_t* sums) {
  const std::size_t tile_rows = tile_rows_of(rows);
  const std::size_t tile = tile_rows * rows.words;
  std::int32_t masks[max_tile_words];
  std::uint32_t tile_keys[max_tile_words];
  std::uint32_t tile_sums[max_tile_words];
  fill_masks({nullptr, 0, rows.words, rows.floats, 0}, tile, masks);
  for (std::size_t i = 0; i < tile; ++i) {
    tile_keys[i] = i < rows.words ? keys[i] : tile_keys[i - rows.words] + key_stride;
    tile_sums[i] = 0;
  }
  const std::size_t total = rows.count * rows.words;
  std::uint32_t advance = 0;
  for (std::size_t first = 0; first < total; first += tile) {
    const std::uint8_t* data = rows.data + 4 * first;
    const std::size_t length = total - first < tile ? total - first : tile;
    for (std::size_t i = 0; i < length; ++i) {
      const std::uint32_t word = word_at<std::uint32_t>(data + 4 * i);
      tile_sums[i] +=
          mix32((rows.floats != 0 ? with_nan_folded(word, masks[i]) : word) ^ (tile_keys[i] + advance));
    }
    advance += static_cast<std::uint32_t>(tile_rows) * key_stride;
  }
  for (std::size_t first = 0; first < tile; first += rows.words) {
    for (std::size_t i = 0; i < rows.words; ++i) sums[i] += tile_sums[first + i];
  }
}

template <class Word>
std::uint32_t fingerprint_words(const Column& column, std::uint32_t key) {
  const std::int32_t mask = column.is_float ? magnitude : 0;
  std::uint32_t sum = 0;
  for (std::size_t row = 0; row < column.count; ++row, key += key_stride) {
    const std::uint32_t word = word_at<Word>(column.data + row * column.stride);
    sum += mix32(with_nan_folded(word, mask) ^ key);
  }
  return sum;
}

std::uint32_t fingerprint_pairs(const Column& column, std::uint32_t key) {
  constexpr std::int64_t double_infinity = 0x7ff0000000000000;
  const std::int64_t mask = column.is_float ? INT64_MAX : 0;
  std::uint32_t sum = 0;
  for (std::size_t row = 0; row < column.count; ++row, key += key_stride) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, column.data + row * column.stride, sizeof bits);
    if ((static_cast<std::int64_t>(bits) & mask) > double_infinity) bits = canonical_nan64;
    sum += mix32(static_cast<std::uint32_t>(bits) ^ key) +
           mix32(static_cast<std::uint32_t>(bits >> 32U) ^ (key + upper_half_key));
  }
  return sum;
}

std::uint32_t fingerprint_column(const Column& column, std::uint32_t key) {
  if (column.width == 8) return fingerprint_pairs(column, key);
  if (column.width == 1) return fingerprint_words<std::uint8_t>(column, key);
  if (column.width == 2) return fingerprint_words<std::uint16_t>(column, key);
  return fingerprint_words<std::uint32_t>(column, key);
}

void mix_tallies(Tally* const* tallies, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    Tally& tally = *tallies[i];
    std::uint32_t any = 0;
#pragma GCC unroll 4
    for (const std::uint32_t word : tally.words) any |= word;
    if (any == 0) continue;
    std::uint32_t sum = 0;
#pragma GCC unroll 4
    for (std::uint32_t& word : tally.words) {
      sum += mix32(word);
      word = 0;
    }
    tally.sum += sum;
  }
}

std::size_t first_difference(const std::uint8_t* a, const std::uint8_t* b, std::size_t size) {
  std::size_t at = 0;
#ifdef __AVX2__
  const auto equal_bytes = [&](std::size_t offset) {
    return _mm256_cmpeq_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(a + offset)),
                             _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b + offset)));
  };
  for (; at + 64 <= size; at += 64) {
    const std::uint64_t equal =
        static_cast<std::uint32_t>(_mm256_movemask_epi8(equal_bytes(at))) |
        std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(equal_bytes(at + 32)))} << 32U;
    if (~equal != 0) return at + static_cast<std::size_t>(__builtin_ctzll(~equal));
  }
#endif
  for (constexpr std::size_t word = 8; at + word <= size; at += word) {
    if (std::memcmp(a + at, b + at, word) != 0) break;
  }
  while (at < size && a[at] == b[at]) ++at;
  return at;
}

constexpr Kernels make_kernels(const char* name) {
  return {name,
          hash,
          hash_begin,
          hash_more,
          hash_end,
          may_hold_nan,
          fingerprint_rows,
          fingerprint_column,
          mix_tallies,
          first_difference};
}

}  // namespace
}  // namespace steplog::detail
// NOLINTEND(modernize-avoid-c-arrays)
