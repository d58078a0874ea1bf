#pragma once

#include "cli/game/replay.hpp"

namespace steplog::cli {

struct PictureDifference {
  std::uint64_t differing_pixels = 0;
  /// The expected picture, dimmed, with those pixels in red.
  Image image;
};

/// A pixel differs if any channel does by more than `tolerance`. The sizes must be equal.
PictureDifference compare_pictures(const Image& expected, const Image& actual, int tolerance);

/// PNG files by their roles, which are "expected", "actual" and "difference".
using Pictures = std::map<std::string, Buffer>;

/// Draws the frame of the step at which a replay of `recording` failed, in the game and in `reference`. It
/// returns fewer pictures, or none, if they cannot draw. `first_index` is the log's first step.
Pictures pictures_of_failure(const Path& recording, std::uint64_t first_index, const Finding& finding,
                             const Game& game, const std::optional<Game>& reference);

}  // namespace steplog::cli
