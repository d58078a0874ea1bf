#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "recover/deadline.hpp"

// How random generators get from one state to the next.
namespace steplog::detail {

struct Recurrence {
  using Draw = std::function<void(std::span<std::uint64_t> words)>;

  /// How many words its state has.
  std::size_t words;
  Draw advance;
  /// This is empty if it cannot be run backwards.
  Draw retreat{};
};

/// Returns the recurrences in common use whose words have so many bits. A PCG keeps its increment beside its
/// state, so `neighbors` has the words on either side.
std::vector<Recurrence> common_recurrences(unsigned bits, std::span<const std::uint64_t> neighbors);

/// Returns a recurrence of one word that leads through all the `values`, in their order, if it can find one.
/// Between two of them there may be many draws.
std::optional<Recurrence> learn_recurrence(unsigned bits, std::span<const std::uint64_t> values,
                                           Deadline& deadline);

/// Returns the inverse of an odd number, modulo 2^64.
constexpr std::uint64_t inverse_of(std::uint64_t odd) {
  std::uint64_t inverse = odd;
  for (int i = 0; i < 5; ++i) inverse *= 2 - odd * inverse;
  return inverse;
}

}  // namespace steplog::detail
