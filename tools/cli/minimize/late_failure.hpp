#pragma once

#include "cli/game/scene.hpp"
#include "cli/minimize/minimize.hpp"

namespace steplog::cli {

/// A failure late in a long recording. Searching all of such a log would take hundreds of replays. So the
/// search begins with its last steps, from a saved state, and then works back through the saved states to
/// find the few earlier steps that matter.
class LateFailure {
 public:
  /// Replays a long recording to find where it fails. Returns nothing if the recording is not long, or if the
  /// failure does not come again from a saved state. Its files are written in `folder`.
  static std::optional<LateFailure> find(const Path& recording, const MinimizeOptions& options,
                                         const Path& folder);

  /// The log of the last steps.
  [[nodiscard]] Path excerpt() const { return folder_ / "end.steplog"; }
  LogReader& recording() { return recording_; }

  /// Returns a moment between the two, to begin a log with, or nothing if they are only a few steps apart. It
  /// takes a keyframe if there is one, and otherwise runs the game.
  std::optional<Start> moment_between(const Start& earlier, std::uint64_t later);

  /// Counts steps that are about to be run. Throws StepsAreSpent if the search would take more than three
  /// replays.
  void spend(std::uint64_t steps);
  struct StepsAreSpent {};

 private:
  LateFailure(Game game, LogReader recording, Path folder, std::uint64_t steps_left)
      : game_(std::move(game)),
        recording_(std::move(recording)),
        folder_(std::move(folder)),
        steps_left_(steps_left) {}

  Game game_;
  LogReader recording_;
  Path folder_;
  std::uint64_t steps_left_;
};

}  // namespace steplog::cli
