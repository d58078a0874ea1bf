#pragma once

#include "cli/files/output.hpp"
#include "cli/game/game.hpp"

namespace steplog::cli {

/// The failure to keep is a crash or a hang of the game; with `reference`, a divergence between the two
/// builds; with `command`, that it fails on the game's log, whose path replaces "{}" or is added at the end.
struct MinimizeOptions {
  Game game;
  std::optional<Game> reference;
  std::string command;
  Output output;
  /// How many games to run at once. 0 is one for each core, or just one with a `command`.
  unsigned jobs = 0;
  /// The seconds after which the search stops and keeps the best so far.
  std::optional<std::uint64_t> budget_seconds;
  /// Whether a long log, too, is searched from its first step, however many replays that takes.
  bool is_thorough = false;
};

/// Writes the fewest steps and inputs that fail as `recording` does. `tell` gets lines for a person, and
/// `on_best` a short account of the best so far. If it is interrupted, it writes that and then throws.
void minimize(const Path& recording, const MinimizeOptions& options,
              const std::function<void(const std::string&)>& tell,
              const std::function<void(const std::string&)>& on_best);

}  // namespace steplog::cli
