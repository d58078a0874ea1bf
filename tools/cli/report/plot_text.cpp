
#include <cmath>

#include "cli/report/plots.hpp"

namespace steplog::cli {
namespace {

constexpr std::size_t text_rows = 13;

// Cells of two dots by four, with a layer for each run.
class DotCanvas {
 public:
  explicit DotCanvas(std::size_t columns) : columns_(columns), cells_(columns * text_rows) {}

  [[nodiscard]] std::size_t column_of(double across) const { return dot_x(across) / 2; }
  [[nodiscard]] std::array<std::uint8_t, 2> cell(std::size_t row, std::size_t column) const {
    return cells_[row * columns_ + column];
  }

  void draw(const Plot::Trace& trace, const PlotScale& scale, std::size_t layer) {
    const Plot::Point* from = nullptr;
    for (const Plot::Point& to : trace.points) {
      if (from == nullptr || std::isnan(from->value)) from = &to;
      const std::size_t parts = std::isnan(to.value) ? 0 : 2 * columns_ + 4 * text_rows;
      for (std::size_t part = 1; part <= parts; ++part) {
        const double along = static_cast<double>(part) / static_cast<double>(parts);
        set(std::lerp(scale.x(from->step), scale.x(to.step), along),
            std::lerp(scale.y(from->value), scale.y(to.value), along), layer);
      }
      from = &to;
    }
  }

 private:
  [[nodiscard]] std::size_t dot_x(double across) const {
    return static_cast<std::size_t>(std::lround(across * static_cast<double>(2 * columns_ - 1)));
  }

  void set(double across, double height, std::size_t layer) {
    constexpr std::array<std::array<std::uint8_t, 2>, 4> braille_bits{{{1, 8}, {2, 16}, {4, 32}, {64, 128}}};
    const std::size_t x = dot_x(across);
    const auto y = static_cast<std::size_t>(std::lround((1 - height) * (4 * text_rows - 1)));
    cells_.at(y / 4 * columns_ + x / 2)[layer] |= braille_bits[y % 4][x % 2];
  }

  std::size_t columns_;
  std::vector<std::array<std::uint8_t, 2>> cells_;
};

constexpr std::array run_colors{"36", "33"};

std::string cell_text(std::array<std::uint8_t, 2> dots, bool in_letters, Style style) {
  if (in_letters) return dots[1] == 0 ? "A" : dots[0] == 0 ? "B" : "*";
  std::string text;
  append_code_point(text, 0x2800U + (dots[0] | dots[1]));
  return dots[0] != 0 && dots[1] != 0 ? text : style.paint(run_colors[dots[0] != 0 ? 0 : 1], text);
}

}  // namespace

std::string plot_text(const Plot& plot, std::size_t columns, Style style) {
  const PlotScale scale(plot);
  const bool has_two = plot.traces.size() == 2;
  const std::size_t margin =
      std::max({scale.label(0).size(), scale.label(0.5).size(), scale.label(1).size(), std::size_t{4}});
  columns = std::max(columns, margin + 24) - margin - 2;
  DotCanvas canvas(columns);
  std::string text = style.bold(printable(plot.path));
  for (std::size_t i = 0; i < plot.traces.size(); ++i) {
    canvas.draw(plot.traces[i], scale, i);
    const char* letter = i == 0 ? "A " : "B ";
    text += "   " + style.paint(run_colors.at(i), (has_two ? letter : "") + printable(plot.traces[i].name));
  }
  text += has_two && !style.color ? "   * both\n" : "\n";

  const std::size_t marked = scale.mark() ? canvas.column_of(scale.x(*scale.mark())) : columns;
  for (std::size_t row = 0; row < text_rows; ++row) {
    const bool has_label = row % (text_rows / 2) == 0;
    text +=
        fmt::format("{:>{}} {}", has_label ? scale.label(1 - static_cast<double>(row) / (text_rows - 1)) : "",
                    margin, has_label ? "┤" : "│");
    for (std::size_t column = 0; column < columns; ++column) {
      const std::array<std::uint8_t, 2> dots = canvas.cell(row, column);
      text += (dots[0] | dots[1]) != 0 ? cell_text(dots, has_two && !style.color, style)
              : column == marked       ? style.paint("31", "┊")
                                       : " ";
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  const std::string first = std::to_string(plot.first);
  text += fmt::format("{:>{}}  {}{:>{}}\n", "step", margin, first, plot.last, columns - first.size());
  if (plot.divergence)
    text += style.paint("31", fmt::format("{:{}}  the runs part at step {}", "", margin, *plot.divergence)) +
            '\n';
  return text;
}

}  // namespace steplog::cli
