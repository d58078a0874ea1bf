#pragma once

#include <array>

#include "cli/machine/tracee.hpp"

namespace steplog::cli {

/// What becomes of a system call that a copy of a game is about to make.
struct CallVerdict {
  /// Unless this is `alive`, the copy ends here.
  Fate fate = Fate::alive;
  /// If this is set, the call is not made, and the game is given this result.
  std::optional<std::int64_t> pretended{};
  /// Whether the game was waiting for time to pass or for another thread.
  bool is_wait = false;
  /// The descriptor whose position in its file the call moves.
  std::optional<int> moved_file{};
  /// If this is set, the call is not made. The file whose name lies at this address, from this folder, is
  /// opened only to read; or /dev/null is, if the address is 0.
  std::optional<std::array<std::uint64_t, 2>> opened_instead{};
};

/// Judges a call by its registers. Only calls that cannot reach outside the process are let through: a copy
/// may get memory, read the clock and read ordinary files. Writes seem to work, and all else fails or ends
/// it. `shared` lists the memory that the copy still shares with others, none of which it can write.
CallVerdict judge_call(const Tracee& copy, const user_regs_struct& call, const std::vector<Region>& shared);

}  // namespace steplog::cli
