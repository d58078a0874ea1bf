#pragma once

#include "cli/game/scene.hpp"
#include "recover/recover.hpp"

namespace steplog::cli {

/// Recovers the player's values near a failure. It gives the search what only runs of the game can tell.
class ValueSearch {
 public:
  /// `scene` must outlive it.
  explicit ValueSearch(const Scene& scene) : scene_(scene) {}

  /// Does what `recover` does within the time limit. `framed` is the replay's state before step `index`. It
  /// finds nothing in a state that is too large.
  Recovery run(const Value& framed, std::uint64_t index, const StateDigest& logged);

 private:
  void gather_history();
  [[nodiscard]] std::vector<Value> play(std::uint64_t index, const Value& first, std::size_t steps) const;

  const Scene& scene_;
  /// The history is the same for each search. It begins with the state before step `first_`.
  RecoveryClues clues_;
  std::optional<std::uint64_t> first_;
};

/// Returns a saved state with the expected value of each of `fields`, or nothing unless all those are
/// numbers.
std::optional<Value> with_expected_values(const Value& state, std::span<const Difference> fields);

}  // namespace steplog::cli
