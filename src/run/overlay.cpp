#include "run/overlay.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "value/describe.hpp"
#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

struct Box {
  int x, y, width, height;

  [[nodiscard]] bool covers(const Box& other) const {
    return x < other.x + other.width && other.x < x + width && y < other.y + other.height &&
           other.y < y + height;
  }
};

// The first free row from the wanted one down, and then from the top.
void move_clear(Box& box, const std::vector<Box>& placed, int rows) {
  const int wanted = box.y;
  const int places = std::max(rows - box.height, 0) + 1;
  for (int moved = 0; moved < places; ++moved) {
    box.y = (wanted + moved) % places;
    if (std::none_of(placed.begin(), placed.end(), [&](const Box& other) { return box.covers(other); }))
      return;
  }
  box.y = rows;  // There is no room, and two boxes in one place would both be unreadable.
}

// The newest value is at the right edge, and the range is that of the values shown.
void draw_wave(const std::deque<double>& values, const Box& box, int scale, Image& image) {
  double low = INFINITY;
  double high = -low;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const auto row_of = [&](double value) {
    const double fraction = high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
    return box.y + box.height - scale - static_cast<int>(std::lround(fraction * (box.height - scale)));
  };
  const auto column_of = [&](std::size_t i) {
    const auto steps_from_left = static_cast<int>(Overlay::scope_steps - values.size() + i);
    return box.x + box.width * steps_from_left / static_cast<int>(Overlay::scope_steps);
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    const int row = row_of(values[i]);
    const int before = i != 0 && std::isfinite(values[i - 1]) ? row_of(values[i - 1]) : row;
    const Color green{90, 255, 130};
    image.fill_rect(column_of(i), std::min(row, before), scale, std::abs(row - before) + scale, green);
    image.fill_rect(column_of(i), row, column_of(i + 1) - column_of(i), scale, green);
  }
}

}  // namespace

Overlay::Overlay(std::span<const Stamp> stamps) {
  for (const Stamp& stamp : stamps) shown_.push_back({stamp});
}

std::size_t Overlay::states_needed() const {
  const bool has_scope =
      std::any_of(shown_.begin(), shown_.end(), [](const Shown& each) { return each.stamp.is_scope; });
  return has_scope ? scope_steps : shown_.empty() ? 0 : 1;
}

std::vector<FieldPath> Overlay::take(std::optional<std::uint64_t> step, const Field& state) {
  const bool goes_on = step && step_ && *step == *step_ + 1;
  step_ = step;
  std::vector<FieldPath> missing;
  for (Shown& shown : shown_) {
    const std::optional<Value> value = value_at(state, shown.stamp.path);
    if (!value) missing.push_back(shown.stamp.path);
    const std::optional<Tree> tree = value ? std::optional<Tree>(std::in_place, *value) : std::nullopt;
    shown.text = cat(step ? cat(*step) : "start", ": ", printable(shown.stamp.path.text()), ' ',
                     tree ? describe(tree->root(), 40) : "is not there");
    if (!shown.stamp.is_scope) continue;
    if (!goes_on) shown.values.clear();
    if (shown.values.size() == scope_steps) shown.values.pop_front();
    const bool is_number = tree && is_scalar(through_choices(tree->root()).tag());
    shown.values.push_back(is_number ? through_choices(tree->root()).real() : NAN);
  }
  return missing;
}

void Overlay::draw(Image& image) const {
  const int scale = std::max(std::min(image.width() / 320, image.height() / 240), 1);
  const int text_height = (Image::letter_height + 3) * scale;
  const int wave_width = std::min(static_cast<int>(scope_steps) * scale, image.width());
  const int wave_height = std::min(32 * scale, image.height() / 4);
  std::vector<Box> placed;
  for (const auto& [stamp, text, values] : shown_) {
    const int text_width = (static_cast<int>(text.size()) * Image::letter_width + 3) * scale;
    // A scope is placed by its wave, which then stays still while its text changes in length.
    Box box = stamp.is_scope ? Box{0, 0, wave_width, text_height + wave_height}
                             : Box{0, 0, text_width, text_height};
    if (stamp.place) {
      box.x = std::max(std::min(stamp.place->x, image.width() - box.width), 0);
      box.y = std::max(std::min(stamp.place->y, image.height() - box.height), 0);
    }
    const int wave_x = box.x;
    const int text_x = std::max(std::min(box.x, image.width() - text_width), 0);
    box.width = std::max(box.x + box.width, text_x + text_width) - text_x;
    box.x = text_x;
    move_clear(box, placed, image.height());
    placed.push_back(box);
    image.fill_rect(text_x, box.y, text_width, text_height, {0, 0, 0});
    image.draw_text(text_x + 2 * scale, box.y + 2 * scale, text, {255, 255, 255}, scale);
    if (!stamp.is_scope) continue;
    const Box wave{wave_x, box.y + text_height, wave_width, wave_height};
    image.fill_rect(wave.x, wave.y, wave.width, wave.height, {12, 36, 22, 220});
    draw_wave(values, wave, scale, image);
  }
}

}  // namespace steplog::detail
