#pragma once

#include "cli/check/pinned_runner.hpp"
#include "cli/game/replay.hpp"

namespace steplog::cli {

/// The run that `debug` stops in: a plain replay of a recording, or one of the experiments of `check`.
class DebuggedRun {
 public:
  /// It begins with the last state that is saved up to step `from`. If `conditions` is not empty, it is the
  /// name of an experiment's, and the pinned game is first run to a little past `step`. Throws
  /// `Errc::invalid_argument` for a name that is not known.
  DebuggedRun(Game game, const Path& recording, std::optional<std::uint64_t> from,
              const std::string& conditions, std::uint64_t step);

  /// Returns that run, for use outside the debugger. It goes on past a divergence, and refers to this object.
  [[nodiscard]] Replay replay();
  [[nodiscard]] Request request();
  /// Pins a launch of gdb, and returns the commands that gdb needs before `run`.
  std::vector<std::string> pin(Launch& launch) const;
  /// Whether the game's `main` is run twice, of which the second run is the one that differs.
  [[nodiscard]] bool runs_twice() const { return has_setting("passes=2"); }

 private:
  [[nodiscard]] bool has_setting(std::string_view setting) const {
    return conditions_.probe.find(setting) != std::string::npos;
  }

  Game game_;
  Path log_;
  std::optional<std::uint64_t> from_;
  std::optional<PinnedRunner> runner_;
  Conditions conditions_;
};

}  // namespace steplog::cli
