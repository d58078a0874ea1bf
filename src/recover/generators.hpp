#pragma once

#include "recover/deadline.hpp"
#include "recover/flat_state.hpp"

namespace steplog::detail {

/// A guess that a random generator had made more draws or fewer than in the replay.
struct GeneratorGuess {
  Edits edits;
  /// How many draws the log's generator is ahead. It is negative for one that is behind, and 0 if the
  /// draws could not be counted.
  std::int64_t draws = 0;
  /// Whether the replay's own history showed that these numbers are such a generator.
  bool is_known = false;
};

/// Whether a number looks like a word of a generator.
bool looks_random(const FlatState& state, const FlatState::Number& number);

/// Returns the guesses that fit the log's fingerprints, with the nearest first.
///
/// It takes any wide integer for a generator, whatever its name. It tries the well-known recurrences. If the
/// state has a history, it also works out the constants of any congruential or xorshift generator from that.
std::vector<GeneratorGuess> guess_generators(FlatState& state, Deadline& deadline);

}  // namespace steplog::detail
