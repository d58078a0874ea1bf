#pragma once

#include <vector>

#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

/// Two elements that differ, or one that has no counterpart.
struct Pairing {
  static constexpr std::size_t none = ~std::size_t{0};
  std::size_t a;
  std::size_t b;
};

/// Pairs up the elements of two lists so that an insertion reads as one, and not as a change to all
/// that follow. Identical pairs are left out. It takes O(n log n) time.
std::vector<Pairing> align(const std::vector<Field>& a, const std::vector<Field>& b);

}  // namespace steplog::detail
