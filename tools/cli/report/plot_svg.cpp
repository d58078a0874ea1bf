
#include <cmath>

#include "cli/report/markup.hpp"
#include "cli/report/plots.hpp"

namespace steplog::cli {
namespace {

constexpr int svg_width = 900;
constexpr int panel_height = 240;
constexpr double plot_left = 96;
constexpr double plot_width = svg_width - plot_left - 28;
constexpr double plot_top = 54;
constexpr double plot_height = panel_height - plot_top - 30;
// Blue and orange, which all kinds of color vision tell apart. The first is wider, to show under the second.
constexpr std::array trace_styles{R"(stroke="#2467c9" stroke-width="3")",
                                  R"(stroke="#f08a00" stroke-width="1.4")"};

double to_x(double across) { return plot_left + across * plot_width; }
double to_y(double height) { return plot_top + (1 - height) * plot_height; }

std::string svg_text(double x, double y, std::string_view attributes, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes,
                     escape_markup(printable(text)));
}

std::string svg_line(double x0, double y0, double x1, double y1, std::string_view style) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" {}/>)", x0, y0, x1, y1, style);
}

// 1, 2 or 5 times a power of ten.
std::uint64_t tick_spacing(std::uint64_t steps) {
  for (std::uint64_t power = 1;; power *= 10) {
    for (const std::uint64_t digit : {1U, 2U, 5U}) {
      if (steps / (digit * power) < 9) return digit * power;
    }
  }
}

std::string axes(const Plot& plot, const PlotScale& scale) {
  constexpr std::string_view grid_style = R"(stroke="#dfe2ea")";
  std::string svg;
  for (const double height : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    svg += svg_line(to_x(0), to_y(height), to_x(1), to_y(height), grid_style) +
           svg_text(plot_left - 8, to_y(height) + 4, R"(text-anchor="end")", scale.label(height));
  }
  const std::uint64_t spacing = tick_spacing(plot.last - plot.first);
  for (std::uint64_t step = plot.last / spacing * spacing; step >= plot.first && step <= plot.last;
       step -= spacing) {
    const double x = to_x(scale.x(step));
    svg += svg_line(x, to_y(0), x, to_y(1), grid_style) +
           svg_text(x, to_y(0) + 18, R"(text-anchor="middle")", std::to_string(step));
  }
  return svg + svg_text(16, to_y(0) + 18, "", "step");
}

std::string trace_path(const Plot::Trace& trace, const PlotScale& scale, std::string_view style) {
  std::string path;
  bool pen_is_down = false;
  for (const Plot::Point& point : trace.points) {
    const bool continues = std::exchange(pen_is_down, !std::isnan(point.value));
    if (!pen_is_down) continue;
    // A move is followed by a line of no length, so that a lone point shows.
    path += fmt::format("{}{:.1f} {:.1f}{}", continues ? 'L' : 'M', to_x(scale.x(point.step)),
                        to_y(scale.y(point.value)), continues ? "" : "h0");
  }
  return fmt::format(R"(<path d="{}" fill="none" stroke-linejoin="round" stroke-linecap="round" {}/>)", path,
                     style);
}

std::string panel(const Plot& plot) {
  const PlotScale scale(plot);
  std::string svg =
      svg_text(16, 24, R"(font-size="15" font-weight="bold" fill="#1c2030")", plot.path) + axes(plot, scale);
  for (std::size_t i = 0; i < plot.traces.size(); ++i) {
    const double x = to_x(0.5 * static_cast<double>(i));
    svg += svg_line(x, 40, x + 20, 40, trace_styles.at(i)) + svg_text(x + 26, 44, "", plot.traces[i].name) +
           trace_path(plot.traces[i], scale, trace_styles.at(i));
  }
  if (plot.divergence)
    svg += svg_text(to_x(1), 24, R"(text-anchor="end" fill="#c62b3a")",
                    fmt::format("the runs part at step {}", *plot.divergence));
  if (const std::optional<std::uint64_t> step = scale.mark()) {
    svg += svg_line(to_x(scale.x(*step)), to_y(0), to_x(scale.x(*step)), to_y(1) - 4,
                    R"(stroke="#c62b3a" stroke-width="1.5" stroke-dasharray="5 3")");
  }
  return svg;
}

}  // namespace

std::string plots_svg(std::span<const Plot> plots, bool is_file) {
  std::string svg = fmt::format(
      R"(<svg{2} width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="sans-serif" font-size="12" fill="#626a80"><rect width="{0}" height="{1}" fill="#fff"/>)",
      svg_width, panel_height * plots.size(), is_file ? R"( xmlns="http://www.w3.org/2000/svg")" : "");
  for (std::size_t i = 0; i < plots.size(); ++i)
    svg += fmt::format("\n<g transform=\"translate(0 {})\">{}</g>", panel_height * i, panel(plots[i]));
  return svg + "\n</svg>\n";
}

}  // namespace steplog::cli
