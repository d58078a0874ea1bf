#include "run/stamp.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "steplog/error.hpp"
#include "value/describe.hpp"
#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

struct Label {
  int x, y, width, height;

  [[nodiscard]] bool covers(const Label& other) const {
    return x < other.x + other.width && other.x < x + width && y < other.y + other.height &&
           other.y < y + height;
  }
};

// The first free row from the wanted one down, and then from the top.
void move_clear(Label& label, const std::vector<Label>& placed, int rows) {
  const int wanted = label.y;
  const int places = std::max(rows - label.height, 0) + 1;
  for (int moved = 0; moved < places; ++moved) {
    label.y = (wanted + moved) % places;
    if (std::none_of(placed.begin(), placed.end(), [&](const Label& other) { return label.covers(other); }))
      return;
  }
  label.y = rows;  // There is no room, and two labels in one place would both be unreadable.
}

}  // namespace

Stamp Stamp::parse(std::string_view text) {
  // An @ before the last ] is in a map's key.
  const std::size_t at = text.find('@', text.rfind(']') + 1);
  Stamp stamp{FieldPath(std::string(text.substr(0, at))), {}};
  const std::size_t comma = text.find(',', at);
  if (comma != std::string_view::npos) {
    const std::optional<std::uint64_t> x = parse_decimal(text.substr(at + 1, comma - at - 1));
    const std::optional<std::uint64_t> y = parse_decimal(text.substr(comma + 1));
    if (x && y && std::max(*x, *y) < Image::max_side)
      stamp.place = {static_cast<int>(*x), static_cast<int>(*y)};
  }
  if (stamp.path.is_root() || (at != std::string_view::npos && !stamp.place)) {
    throw Error(Errc::invalid_argument, cat("a stamp is PATH or PATH@X,Y, not '", printable(text), '\''));
  }
  return stamp;
}

std::vector<FieldPath> draw_stamps(std::span<const Stamp> stamps, std::optional<std::uint64_t> step,
                                   const Field& state, Image& image) {
  const int scale = std::max(std::min(image.width() / 320, image.height() / 240), 1);
  std::vector<Label> placed;
  std::vector<FieldPath> missing;
  for (const Stamp& stamp : stamps) {
    const std::optional<Value> value = value_at(state, stamp.path);
    if (!value) missing.push_back(stamp.path);
    const std::string text = cat(step ? cat(*step) : "start", ": ", printable(stamp.path.text()), ' ',
                                 value ? describe(Tree(*value).root(), 40) : "is not there");

    Label label{0, 0, (static_cast<int>(text.size()) * Image::letter_width + 3) * scale,
                (Image::letter_height + 3) * scale};
    if (stamp.place) {
      label.x = std::max(std::min(stamp.place->x, image.width() - label.width), 0);
      label.y = std::max(std::min(stamp.place->y, image.height() - label.height), 0);
    }
    move_clear(label, placed, image.height());
    placed.push_back(label);
    image.fill_rect(label.x, label.y, label.width, label.height, {0, 0, 0});
    image.draw_text(label.x + 2 * scale, label.y + 2 * scale, text, {255, 255, 255}, scale);
  }
  return missing;
}

}  // namespace steplog::detail
