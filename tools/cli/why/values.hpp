#pragma once

#include "cli/game/scene.hpp"
#include "cli/recover/recover.hpp"

namespace steplog::cli {

/// Returns the game's states at the steps around a failure, in their order. It returns none if that would
/// take a long replay.
std::vector<Value> states_around(const Scene& scene);

/// Does what `recover` does within the time limit, but returns nothing for a state that is too large.
Recovery recover_in_time(const RecoveryClues& clues, const StateDigest& logged);

/// Returns a saved state with the expected value of each of `fields`, or nothing unless all those are
/// numbers.
std::optional<Value> with_expected_values(const Value& state, std::span<const Difference> fields);

}  // namespace steplog::cli
