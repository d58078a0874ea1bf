#pragma once

#include "cli/game/scene.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {

struct VerifyOptions {
  Game game;
  /// A build that is thought to match the log. It supplies the values that the log lacks.
  std::optional<Game> reference;
  ReadOptions read;
  /// If not empty, the log of a run that fails is kept in this folder.
  Path failed_runs{};
  bool with_pictures = false;
  /// Whether a crash is run again, to get its stack.
  bool with_stack = true;
  /// How long to spend on working out the log's values from its hash.
  double seconds_for_values = 0.05;
  /// Whether ReplayFacts is to have the states.
  bool keeps_state = false;
  /// If not empty, the game records the run to this file, whatever comes of it.
  Path own_log{};
};

/// What a replay showed besides its outcome, for a verb that goes on from there.
struct ReplayFacts {
  bool can_load = false;
  /// The game's state where it failed, if it was asked for: whole, and framed.
  Value state;
  Value framed_state;
};

/// Replays `recording` in the game and checks every hash. All trouble becomes the verdict. If there are
/// `facts`, it fills them in.
Outcome verify(const Path& recording, const VerifyOptions& options, const OnProgress& on_progress = {},
               ReplayFacts* facts = nullptr);

/// Gives `finding` the values of a reference build that matched the log, beside the game's `actual` state.
void take_reference_values(const Reply& reference, const Value& actual, Finding& finding);

/// Adds the frames and the plots of an HTML report. With a `scene`, they are made from its steps alone.
void add_pictures(const VerifyOptions& options, const Scene* scene, Outcome& outcome);

}  // namespace steplog::cli
