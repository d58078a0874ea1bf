#pragma once

#include "recover/generators.hpp"
#include "recover/recover.hpp"

namespace steplog::detail {

/// Looks for the log's value of a generator whose recurrence is not known, by having the game make the draws.
///
/// Steps differ in how many draws they make. So it puts the generator into the state of another step, and has
/// the game play on from there, which moves the generator along its own sequence by some other number of
/// draws. Returns the first result that fits the log's fingerprints. Its draws are not counted.
std::optional<GeneratorGuess> borrow_draws(FlatState& state, const RecoveryClues& clues, double seconds);

}  // namespace steplog::detail
