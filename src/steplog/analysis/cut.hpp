#pragma once

#include "steplog/analysis/outcome.hpp"
#include "steplog/analysis/output.hpp"

// Reaching into the middle of a log, and making new logs from parts of one. Failures throw.
namespace steplog::detail {

/// The state just before step `index`. With a game, it is replayed up to there and checked on the way.
/// If that very step diverges, the result has no hash. With no game, this is the last saved state up to
/// there, and its `index` says which that is.
Start state_before(LogReader& log, std::uint64_t index, const std::optional<Game>& game,
                   const OnProgress& on_progress = {});

struct TrimOptions {
  Output output;
  std::optional<std::uint64_t> from;
  /// Included.
  std::optional<std::uint64_t> to;
  std::optional<Game> game;
  ReadOptions read;
};

/// These return what they did, in lines for a person.
std::vector<std::string> trim(const Path& recording, const TrimOptions& options,
                              const OnProgress& on_progress = {});
std::vector<std::string> repair(const Path& recording, const Output& output, const ReadOptions& read,
                                const OnProgress& on_progress = {});

/// Throws `Errc::damaged` or `Errc::io` if that is why the log gave no more steps.
void throw_if_damaged(const LogReader& log);
/// Throws for a step that the log was found not to hold.
[[noreturn]] void throw_no_such_step(LogReader& log, std::uint64_t index);

}  // namespace steplog::detail
