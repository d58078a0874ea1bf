#pragma once

#include "cli/frames/pictures.hpp"

namespace steplog::cli {

/// A picture that a game must keep drawing.
struct GoldenFrame {
  std::string name;
  /// What it guards.
  std::string shows;
  Path recording;
  Shot shot;
  Path golden;
  /// It fails if more than `max_percent` of its pixels differ by more than `tolerance` in any channel.
  int tolerance = 5;
  double max_percent = 0.5;
};

/// Paths in `text` are relative to `folder`. Throws `Errc::invalid_argument`, naming the frame.
std::vector<GoldenFrame> parse_manifest(std::string_view text, const Path& folder);

/// The frames whose names contain `word`. Throws if there is none, and names the file in any error.
std::vector<GoldenFrame> read_manifest(const Path& path, std::string_view word);

}  // namespace steplog::cli
