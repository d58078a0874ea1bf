#pragma once

#include <cstdint>
#include <vector>

// The values that are tried in the place of a number.
namespace steplog::cli {

/// `size` is from 1 to 8.
constexpr std::uint64_t lowest_bytes(std::uint64_t bits, std::uint64_t size) {
  return bits & ~std::uint64_t{0} >> (64 - 8 * size);
}

/// The bits of an integer or a float of up to eight bytes.
struct RawNumber {
  std::uint64_t bits = 0;
  std::uint64_t size = 4;
  bool is_float = false;

  /// An integer is taken to have a sign.
  [[nodiscard]] double real() const;
  /// These return the bits of another number of the same type.
  [[nodiscard]] std::uint64_t nearest_to(double real) const;
  /// For a float, the `steps` are in units of its last place.
  [[nodiscard]] std::uint64_t moved_by(std::int64_t steps) const;
};

/// Returns a few values, of which one is likely to show whether a number matters.
std::vector<std::uint64_t> probing_values(const RawNumber& number);
/// Returns some hundreds of values that a setting or a counter may have had, with the likeliest first.
std::vector<std::uint64_t> likely_values(const RawNumber& number);

}  // namespace steplog::cli
