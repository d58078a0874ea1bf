#pragma once

#include "cli/game/replay.hpp"
#include "cli/logs/excerpt.hpp"

namespace steplog::cli {

/// The last steps before a failure, cut out of a recording so that they can be replayed many times at little
/// cost. `why`, `check`, `minimize` and the HTML report use it.
///
/// It replays from the recording's last keyframe. If the failure does not come again from there, it replays
/// from the start instead. It does not judge the failure.
class Scene {
 public:
  struct Setup {
    Game game;
    Path recording;
    /// How a replay of the whole recording failed. With no step, the first state is at fault. If the verdict
    /// is `incomplete`, the step is the one that the player's game died in, and that the replay got through.
    Finding failure;
    bool can_load = false;
    /// How many steps to have before the first that may be at fault. By default it goes by the log's length.
    std::optional<std::uint64_t> lead{};
    ReadOptions read{};
    /// The game's own log of the replay that failed, if that was recorded. It takes the place of a long
    /// second replay.
    Path own_log{};
  };

  /// Runs the game up to three times. Throws if it cannot be started, or if the temporary folder is full.
  explicit Scene(Setup setup);

  [[nodiscard]] const Game& game() const { return setup_.game; }
  [[nodiscard]] const Finding& failure() const { return setup_.failure; }
  [[nodiscard]] bool can_load() const { return setup_.can_load; }
  /// The whole recording. Its position is anyone's to move.
  [[nodiscard]] LogReader& recording() const { return recording_; }
  /// How many steps the recording has.
  [[nodiscard]] std::uint64_t length() const;
  /// The first step that may be at fault, and the step after the last.
  [[nodiscard]] std::uint64_t first_suspect() const { return first_suspect_; }
  [[nodiscard]] std::uint64_t end() const { return end_; }

  /// The shortest excerpt that was made, which ends with the failing step.
  [[nodiscard]] const Excerpt& shortest() const { return shortest_; }
  /// The shortest one in which the failure came again, or else the one from the recording's start.
  [[nodiscard]] const Excerpt& faithful() const { return faithful_; }
  [[nodiscard]] std::uint64_t first_of(const Excerpt& excerpt) const {
    return excerpt.start ? excerpt.start->index : recording_.start().index;
  }
  /// Whether one more replay of the steps from `first` up to `end` costs too little to count.
  [[nodiscard]] static bool is_quick(std::uint64_t first, std::uint64_t end) {
    return end - first <= 4 * long_log_steps;
  }
  /// Whether a second replay failed at the same step, or nothing if there was none.
  [[nodiscard]] std::optional<bool> comes_again() const { return comes_again_; }
  /// The game's own log of that replay, and the first step in it. The file is missing if the game died early.
  [[nodiscard]] Path own_log() const {
    return setup_.own_log.empty() ? folder_ / "own.steplog" : setup_.own_log;
  }
  [[nodiscard]] std::uint64_t own_first() const { return own_first_; }

  /// Writes an excerpt of the recording to a file that lasts as long as the Scene.
  [[nodiscard]] Path write(const Excerpt& excerpt) const;
  /// Returns a Replay of a log, with the limits that the recording needs.
  [[nodiscard]] Replay replay(const Path& log) const;
  /// Returns the moment before a step from `own_first` on, if the game can save and load there.
  [[nodiscard]] std::optional<Start> own_moment(std::uint64_t step) const;
  /// Returns how the steps from `start` on compare with the recording's.
  [[nodiscard]] Finding replay_from(const Start& start) const;
  /// Does the same for a state whose hash is not known. That takes two runs.
  [[nodiscard]] Finding replay_from_state(std::uint64_t step, const Value& state) const;
  /// Whether a replay has failed at the failing step, or has matched the recording through it.
  [[nodiscard]] bool fails_alike(const Finding& finding) const;
  [[nodiscard]] static bool passes(const Finding& finding) { return finding.verdict == Verdict::match; }

 private:
  bool record_own_log(std::uint64_t from, std::uint64_t wanted_moment);

  Setup setup_;
  mutable LogReader recording_;
  TempFolder folder_;
  mutable unsigned excerpts_ = 0;
  std::uint64_t first_suspect_;
  std::uint64_t end_;
  std::uint64_t own_first_;
  std::optional<bool> comes_again_;
  Excerpt shortest_;
  Excerpt faithful_;
};

}  // namespace steplog::cli
