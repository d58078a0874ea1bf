#pragma once

#include "cli/game/replay.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {

struct VerifyOptions {
  Game game;
  /// A build that is thought to match the log. It supplies the values that the log lacks.
  std::optional<Game> reference;
  ReadOptions read;
  /// If not empty, the log of a run that fails is kept in this folder.
  Path failed_runs{};
  bool with_pictures = false;
  /// Whether a crash is run again, to get its stack.
  bool with_stack = true;
};

/// Returns a Replay that passes the limits in `read` on to the game.
Replay replay_in(const Game& game, const Path& recording, const ReadOptions& read);

/// Replays `recording` in the game and checks every hash. All trouble becomes the verdict.
Outcome verify(const Path& recording, const VerifyOptions& options, const OnProgress& on_progress = {});

}  // namespace steplog::cli
