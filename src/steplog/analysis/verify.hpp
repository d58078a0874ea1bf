#pragma once

#include "steplog/analysis/outcome.hpp"

namespace steplog::detail {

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

/// Hooks that report how far a game has come from step `first` towards step `end`.
RunHooks progress_hooks(std::uint64_t first, std::optional<std::uint64_t> end, const OnProgress& on_progress);

/// The outcome of a replay of `log`, before any context is added.
Outcome outcome_of(GameRun run, const LogReader& log);

}  // namespace steplog::detail
