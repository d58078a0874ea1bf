#pragma once

#include "cli/inspect/page.hpp"

namespace steplog::cli {

struct InspectOptions {
  /// One or two.
  std::vector<Path> recordings;
  /// The game replays the last recording, and the reference the first.
  std::optional<Game> game;
  std::optional<Game> reference;
  /// The step in the middle of the window. By default it is the one that goes wrong.
  std::optional<std::uint64_t> step;
  /// How many steps the window has on each side of that one.
  std::uint16_t around = 60;
  ReadOptions read;
};

/// Reads and replays what a page needs. Throws for a log or a game that gives nothing to show.
Inspection inspect(const InspectOptions& options, const OnProgress& on_progress);

}  // namespace steplog::cli
