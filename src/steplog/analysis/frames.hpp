#pragma once

#include "steplog/analysis/manifest.hpp"

namespace steplog::detail {

struct FrameOptions {
  Game game;
  /// Writes the goldens, and compares only to say what changed.
  bool record = false;
  /// Where the pictures of a failure go.
  Path failures = "failed-frames";
  /// Written on every frame, so the goldens must have been recorded with the same.
  std::vector<std::string> stamps;
};

/// Draws a frame twice, in fresh processes, and compares it with itself and with its golden.
/// All trouble becomes the verdict.
Outcome check_frame(const GoldenFrame& frame, const Path& manifest, const FrameOptions& options);

}  // namespace steplog::detail
