#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "os/file.hpp"
#include "steplog/image.hpp"

namespace steplog::detail {

/// The extent of a log and its markers, as the bar at the foot of the viewer.
struct Timeline {
  struct Marker {
    std::uint64_t step;
    std::string name;
  };

  static Timeline read(const Path& log, std::uint64_t max_snapshot_bytes);

  /// The last marker before step `position`, and the first from it on. Null if there is none.
  [[nodiscard]] const Marker* marker_before(std::uint64_t position) const;
  [[nodiscard]] const Marker* marker_from(std::uint64_t position) const;
  /// The position at a fraction of its width.
  [[nodiscard]] std::uint64_t position_at(double fraction) const;
  /// How many rows at the foot of an image it takes.
  static int height_in(const Image& image) {
    return std::min(std::max(image.height() / 40, 2), image.height());
  }
  void draw(Image& image, std::uint64_t position, std::optional<std::uint64_t> divergence) const;

  std::uint64_t first = 0;
  /// After the last step that finished.
  std::uint64_t end = 0;
  std::vector<Marker> markers;
};

}  // namespace steplog::detail
