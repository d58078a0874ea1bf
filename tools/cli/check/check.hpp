#pragma once

#include "cli/report/outcome.hpp"

namespace steplog::cli {

struct CheckOptions {
  /// One or more builds.
  std::vector<Game> games;
  /// The names of the causes to look for; all if empty.
  std::vector<std::string> only;
  unsigned jobs = 0;
  /// Whether a long log, too, gets each experiment by itself, over all its steps.
  bool is_thorough = false;
  /// Whether Valgrind is asked for the lines of a race.
  bool looks_for_races = false;
};

/// Looks for nondeterminism in each build as it replays `recording`, and then compares the builds.
/// Gives an outcome for each, with the worst first. Throws only for an unknown name in `only`.
std::vector<Outcome> check(const Path& recording, const CheckOptions& options,
                           const OnProgress& on_progress = {});

}  // namespace steplog::cli
