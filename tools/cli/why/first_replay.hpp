#pragma once

#include "cli/verify/verify.hpp"

namespace steplog::cli {

/// The replay of the whole log with which `why` begins, and what it leaves to explain.
struct FirstReplay {
  Outcome outcome;
  ReplayFacts facts;
  /// The failure to make experiments on. There is none if the log matches, or if the replay explains itself,
  /// as it does for a change of layout, and for a crash or a hang that the player had too.
  std::optional<Finding> failure;
  /// Whether the game hangs, quits or does not start, where the player's went on.
  bool stops_only_here = false;
  /// The game's own log of this replay. It is made only if a second replay would be long.
  Path own_log;
};

/// Replays a recording as `verify` does. If the layout has changed and the common fields differ too, it goes
/// by those, and sets `options` to do so from then on. It may write a file in `folder`.
FirstReplay replay_first(const Path& recording, VerifyOptions& options, const Path& folder,
                         const OnProgress& on_progress);

}  // namespace steplog::cli
