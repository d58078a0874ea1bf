#pragma once

#include "cli/report/outcome.hpp"

namespace steplog::cli {

/// A replay can match by luck, if unset memory, addresses, threads or the clock happen to be as the player's
/// were. This replays once more with all those varied. If the run then departs, it returns the outcome of
/// `check`, provided that names a cause.
std::optional<Outcome> look_for_luck(const Game& game, const Path& recording, unsigned jobs,
                                     const OnProgress& on_progress);

}  // namespace steplog::cli
