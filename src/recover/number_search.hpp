#pragma once

#include "recover/generators.hpp"

namespace steplog::detail {

struct NumberSearch {
  /// The changes that give the log's hash, or else those that are likely by the fingerprints alone.
  Edits edits;
  bool is_confirmed = false;
  /// Those among them that move a generator.
  std::vector<GeneratorGuess> generators;
};

/// Searches for the numbers that make `state` hash to `hash`, until the deadline. It looks for
/// generators too, unless it is given one.
NumberSearch search_numbers(FlatState& state, std::uint64_t hash, Deadline& deadline,
                            std::optional<GeneratorGuess> generator = std::nullopt);

}  // namespace steplog::detail
