#pragma once

#include "steplog/analysis/outcome.hpp"
#include "steplog/session/stamp.hpp"

namespace steplog::detail {

/// One picture of a replay.
struct Shot {
  Path recording;
  /// It shows the state after this step; with none, the start.
  std::optional<std::uint64_t> step;
  int width = 640;
  int height = 480;
  View view{};
  std::vector<Stamp> stamps{};
};

struct Drawn {
  Image image;
  /// How the replay up to there went.
  Finding replay;
};

/// Replays in a fresh process, and draws. With `after_another`, the step before is drawn first, so that
/// whatever the game keeps from frame to frame is in use. Throws if the game cannot get there, or cannot
/// draw.
Drawn draw_shot(const Game& game, const Shot& shot, bool after_another);

struct PictureDifference {
  std::uint64_t differing_pixels = 0;
  /// The expected picture, dimmed, with those pixels in red.
  Image image;
};

/// A pixel differs if any channel does by more than `tolerance`. The sizes must be equal.
PictureDifference compare_pictures(const Image& expected, const Image& actual, int tolerance);

/// Adds the frame of a failing step, as the game draws it, and as `reference` does. Adds none if they cannot.
void add_pictures(const Game& game, const std::optional<Game>& reference, Outcome& outcome);

}  // namespace steplog::detail
