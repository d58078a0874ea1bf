#include "host/terminal/screen.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace steplog::detail {
namespace {

// The nearer of the 6x6x6 cube and the 24 grays, which dark colors need.
int palette_index(Color color) {
  const auto level = [](int value) { return value < 48 ? 0 : value < 115 ? 1 : (value - 35) / 40; };
  const auto value_of = [](int step) { return step == 0 ? 0 : 55 + 40 * step; };
  const auto distance = [&](int r, int g, int b) {
    return (color.r - r) * (color.r - r) + (color.g - g) * (color.g - g) + (color.b - b) * (color.b - b);
  };
  const int r = level(color.r);
  const int g = level(color.g);
  const int b = level(color.b);
  const int gray_step = std::clamp(((color.r + color.g + color.b) / 3 - 3) / 10, 0, 23);
  const int gray = 8 + 10 * gray_step;
  return distance(gray, gray, gray) < distance(value_of(r), value_of(g), value_of(b))
             ? 232 + gray_step
             : 16 + 36 * r + 6 * g + b;
}

std::string move_to(int column, int row) { return cat("\x1b[", row + 1, ';', column + 1, 'H'); }

}  // namespace

std::string Screen::color_code(int layer, Color color) const {
  if (true_color_) return cat("\x1b[", layer, ";2;", color.r, ';', color.g, ';', color.b, 'm');
  return cat("\x1b[", layer, ";5;", palette_index(color), 'm');
}

std::string Screen::update(const Image& image, std::span<const std::string> lines) {
  const bool anew = shown_.width() != image.width() || shown_.height() != image.height();
  std::string out = anew ? "\x1b[0m\x1b[2J" : "";
  std::optional<Color> foreground;
  std::optional<Color> background;
  for (int row = 0; row < image.height() / 2; ++row) {
    int cursor = -1;
    for (int column = 0; column < image.width(); ++column) {
      const Color upper = image.at(column, 2 * row);
      const Color lower = image.at(column, 2 * row + 1);
      if (!anew && upper == shown_.at(column, 2 * row) && lower == shown_.at(column, 2 * row + 1)) continue;
      if (cursor != column) out += move_to(column, row);
      if (std::exchange(background, lower) != lower) out += color_code(48, lower);
      if (upper != lower && std::exchange(foreground, upper) != upper) out += color_code(38, upper);
      out += upper == lower ? " " : "\xe2\x96\x80";  // The upper half block.
      cursor = column + 1;
    }
  }
  shown_lines_.resize(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (std::exchange(shown_lines_[i], lines[i]) == lines[i] && !anew) continue;
    out += cat(move_to(0, image.height() / 2 + static_cast<int>(i)), "\x1b[0m\x1b[K", lines[i]);
  }
  shown_ = image;
  return out;
}

}  // namespace steplog::detail
