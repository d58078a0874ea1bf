#pragma once

#include "cli/inspect/sample.hpp"
#include "cli/report/outcome.hpp"

// Gets the samples of a run from a log, from a game that replays it, or from both.
namespace steplog::cli {

/// What a game did with the inputs of a log.
struct Playback {
  struct Moment {
    std::shared_ptr<const Value> state;
    std::uint64_t hash = 0;
    Buffer frame{};
  };

  Game game;
  Path log;
  /// How a replay of the whole log went. It is not made for a reference.
  std::optional<Outcome> outcome{};
  std::map<std::uint64_t, Moment> moments{};
  /// Sentences on what makes the states or the frames less than they seem.
  std::vector<std::string> doubts{};
};

/// Replays the moments, and then again to draw them, since drawing may change the state. A game that dies
/// leaves the moments up to there.
void play_moments(Playback& playback, const Moments& wanted);

/// Returns the run that a log records. Where the log has no state, it takes that of the first playback which
/// the log's hashes bear out, or else one that was recovered from those hashes.
SampledRun sample_log(const Path& path, const ReadOptions& read, const Moments& wanted,
                      const std::vector<const Playback*>& playbacks);

/// Returns the game's own run, whether or not it follows the log. It has the inputs of `logged`.
SampledRun sample_playback(const Playback& playback, const SampledRun& logged);

}  // namespace steplog::cli
