#pragma once

#include "cli/game/game.hpp"

namespace steplog::cli {

/// The parts of a crash that stay the same when one bug strikes in different runs.
struct CrashIdentity {
  /// The signal or the exit code.
  std::string ending;
  /// For an abort or an exit, the last line that the game printed, with "#" for each number.
  std::string last_words;
  /// Each frame once, innermost first. For an endless recursion, the frames that repeat, in a fixed order.
  std::vector<SourceLine> stack;
  bool is_endless_recursion = false;
};

/// `death` must be a crash.
CrashIdentity identify_crash(const Death& death);

}  // namespace steplog::cli
