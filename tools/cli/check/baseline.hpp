#pragma once

#include <optional>
#include <vector>

#include "cli/check/pinned_runner.hpp"
#include "cli/game/replay.hpp"
#include "cli/logs/log_summary.hpp"

namespace steplog::cli {

/// The game's run of a recording with everything pinned, written as a log for the experiments to replay. It
/// need not match the recording, so a game can be examined even if no two plain runs of it agree.
class Baseline {
 public:
  /// Sparing restores take less than two replays in all.
  enum class Restores { thorough, sparing };

  Baseline(PinnedRunner& runner, const Path& recording, const LogSummary& summary,
           Restores restores = Restores::thorough);

  /// Returns a copy whose replays stop before `end`. If they `may_load`, they begin at the last saved state
  /// that leaves some steps to run.
  [[nodiscard]] Baseline narrowed(std::uint64_t end, bool may_load) const;
  /// The step that its replays begin with, unless that is its first.
  [[nodiscard]] std::optional<std::uint64_t> from() const { return from_; }

  /// False if the game did not get as far as its first state.
  [[nodiscard]] bool usable() const { return summary_.has_value(); }
  [[nodiscard]] const PinnedRun& run() const { return run_; }
  [[nodiscard]] const LogSummary& summary() const { return *summary_; }
  [[nodiscard]] const Path& log() const { return log_; }
  /// Steps that have a saved state before them.
  [[nodiscard]] std::vector<std::uint64_t> restore_points() const;
  [[nodiscard]] Restores restores() const { return restores_; }

  /// A request to replay it.
  [[nodiscard]] Request request() const;
  /// The same as a Replay, under `conditions`. It refers to `runner`.
  [[nodiscard]] Replay replay(PinnedRunner& runner, const Conditions& conditions = {}) const;
  /// Returns how a replay of it departed from it, or nothing if it did not.
  [[nodiscard]] std::optional<Finding> departure(const PinnedRun& replay) const;

 private:
  [[nodiscard]] std::vector<std::uint64_t> saved_points() const;

  Path log_;
  Restores restores_;
  std::optional<std::uint64_t> from_, until_;
  std::uint32_t spacing_;
  PinnedRun run_;
  std::optional<LogSummary> summary_;
};

/// What a departure says if the pinned run crashed, and the varied one got through that step.
inline constexpr std::string_view no_crash_message = "the game does not crash";

/// Orders findings by their step, with the start first.
inline std::uint64_t position_of(const Finding& finding) { return finding.step ? *finding.step + 1 : 0; }

}  // namespace steplog::cli
