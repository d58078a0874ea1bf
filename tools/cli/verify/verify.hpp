#pragma once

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
};

/// Replays `recording` in the game and checks every hash. All trouble becomes the verdict.
Outcome verify(const Path& recording, const VerifyOptions& options, const OnProgress& on_progress = {});

}  // namespace steplog::cli
