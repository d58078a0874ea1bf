#pragma once

#include "cli/check/examiner.hpp"
#include "cli/game/scene.hpp"
#include "cli/why/why.hpp"

namespace steplog::cli {

/// Finds the lines of the causes that `outcome` has by now. If it has none that is confirmed, this searches
/// for a change to the failing step that gives the log's hash, and may add a cause. `examiner` is the one
/// that has made the experiments, or null. Returns whether it has made such a search.
bool find_lines(const Scene& scene, Examiner* examiner, const std::optional<Game>& reference,
                const Tell& tell, Outcome& outcome);

/// Adds the line at which the game has crashed, if that is known.
void blame_crash(const Game& game, Outcome& outcome);

}  // namespace steplog::cli
