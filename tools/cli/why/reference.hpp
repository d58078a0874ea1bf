#pragma once

#include "cli/game/scene.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {

/// Replays the scene in another build, which is meant to be the player's.
///
/// If that build does what the log says where the game does not, it returns the cause `build`, and gives
/// `outcome` the values that differ from the game's `state`. Otherwise it says in `outcome` whether the build
/// is cleared.
std::optional<Cause> ask_reference(const Scene& scene, Game reference, const Value& state, Outcome& outcome);

/// Returns the differences between two builds that can change a simulation, as a phrase for each.
std::vector<std::string> differences_that_matter(const Header& expected, const Header& actual);

}  // namespace steplog::cli
