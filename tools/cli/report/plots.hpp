#pragma once

#include "cli/plot/plot.hpp"
#include "cli/report/text.hpp"

// Plots as pictures, as text, and as part of a JSON report.
namespace steplog::cli {

/// One above the other, as an element of a page or as a file of its own.
std::string plots_svg(std::span<const Plot> plots, bool is_file);
/// In Braille dots; or in letters, where there is no color to tell two runs apart by.
std::string plot_text(const Plot& plot, std::size_t columns, Style style);

Json plot_json(const Plot& plot);
/// Throws a JSON exception, or `Errc::invalid_argument`.
Plot plot_from_json(const Json& json);

/// Where steps and values fall in a plot, from 0 to 1.
class PlotScale {
 public:
  explicit PlotScale(const Plot& plot);

  [[nodiscard]] double x(std::uint64_t step) const;
  [[nodiscard]] double y(double value) const;
  /// The value at a height, in as few digits as tell it from the others.
  [[nodiscard]] std::string label(double height) const;
  /// The step of the divergence, if it is in view.
  [[nodiscard]] std::optional<std::uint64_t> mark() const { return mark_; }

 private:
  std::uint64_t first_, last_;
  std::optional<std::uint64_t> mark_;
  double low_, high_;
};

}  // namespace steplog::cli
