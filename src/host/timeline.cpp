#include "host/timeline.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "log/reader.hpp"

namespace steplog::detail {

Timeline Timeline::read(const Path& log, std::uint64_t max_snapshot_bytes) {
  constexpr std::size_t max_markers = 10'000;
  constexpr std::size_t max_name_bytes = 40;
  LogReader reader(log, {max_snapshot_bytes});
  Timeline timeline{reader.start().index, reader.start().index, {}};
  for (Entry entry; reader.next(entry) && entry.finished; ++timeline.end) {
    for (const Note& note : entry.notes) {
      if (note.kind != NoteKind::marker || timeline.markers.size() == max_markers) continue;
      timeline.markers.push_back({entry.step.index, printable(note.name.substr(0, max_name_bytes))});
    }
  }
  return timeline;
}

const Timeline::Marker* Timeline::marker_from(std::uint64_t position) const {
  const auto found =
      std::find_if(markers.begin(), markers.end(), [&](const Marker& m) { return m.step >= position; });
  return found == markers.end() ? nullptr : &*found;
}

const Timeline::Marker* Timeline::marker_before(std::uint64_t position) const {
  const auto found =
      std::find_if(markers.rbegin(), markers.rend(), [&](const Marker& m) { return m.step < position; });
  return found == markers.rend() ? nullptr : &*found;
}

std::uint64_t Timeline::position_at(double fraction) const {
  return first +
         static_cast<std::uint64_t>(std::clamp(fraction, 0.0, 1.0) * static_cast<double>(end - first));
}

void Timeline::draw(Image& image, std::uint64_t position, std::optional<std::uint64_t> divergence) const {
  const int height = height_in(image);
  const int top = image.height() - height;
  const int tick = std::max(image.width() / 300, 1);
  const auto x_of = [&](std::uint64_t step) {
    const double fraction =
        static_cast<double>(step - first) / static_cast<double>(std::max<std::uint64_t>(end - first, 1));
    return static_cast<int>(std::min(fraction, 1.0) * (image.width() - tick));
  };
  image.fill_rect(0, top, image.width(), height, {48, 52, 70});
  image.fill_rect(0, top, x_of(position), height, {70, 130, 220});
  if (divergence) {
    image.fill_rect(x_of(*divergence), top, image.width(), height, {255, 40, 40, 70});
    image.fill_rect(x_of(*divergence), top - height / 2, tick, 2 * height, {255, 40, 40});
  }
  for (const Marker& marker : markers) image.fill_rect(x_of(marker.step), top, tick, height, {250, 210, 70});
  image.fill_rect(x_of(position), top - height / 2, tick, 2 * height, {255, 255, 255});
}

}  // namespace steplog::detail
