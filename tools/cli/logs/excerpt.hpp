#pragma once

#include "cli/logs/reading.hpp"

namespace steplog::cli {

/// Some steps of a log, to be replayed by themselves.
struct Excerpt {
  /// The moment to begin with, which must have a hash and a saved state. With none, it is the log's start.
  std::optional<Start> start;
  /// The step to stop before.
  std::uint64_t end = all_steps;
  /// If this is set, it may change each step.
  std::function<void(Entry&)> edit{};
};

/// Writes an excerpt as a log of its own. It is meant for a temporary folder, and does not wait for the disk.
void write_excerpt(LogReader& log, const Excerpt& excerpt, const Path& path);

/// Returns a later moment of `log`, with the notes that a log needs to begin there.
Start as_first_moment(const LogReader& log, Start later);

/// Returns the moment before step `index`, for a state that a game has given.
Start start_with(std::uint64_t index, Value state, std::optional<std::uint64_t> hash);

}  // namespace steplog::cli
