#include "cli/report/plots.hpp"

#include <cmath>

#include "cli/json/members.hpp"

namespace steplog::cli {

PlotScale::PlotScale(const Plot& plot)
    : first_(plot.first), last_(plot.last), low_(INFINITY), high_(-INFINITY) {
  if (plot.divergence >= first_ && plot.divergence <= last_) mark_ = plot.divergence;
  for (const Plot::Trace& trace : plot.traces) {
    for (const Plot::Point& point : trace.points) {
      low_ = std::fmin(low_, point.value);
      high_ = std::fmax(high_, point.value);
    }
  }
}

double PlotScale::x(std::uint64_t step) const {
  return last_ <= first_ ? 0.5
                         : static_cast<double>(std::clamp(step, first_, last_) - first_) /
                               static_cast<double>(last_ - first_);
}

// Halved, so that the range of any two doubles is finite.
double PlotScale::y(double value) const {
  const double range = high_ / 2 - low_ / 2;
  return range > 0 ? (value / 2 - low_ / 2) / range : 0.5;
}

std::string PlotScale::label(double height) const {
  const double closeness =
      high_ > low_ ? std::log10(std::max(std::abs(low_), std::abs(high_)) / (high_ - low_)) : 3;
  const double value = low_ * (1 - height) + high_ * height;
  const bool is_whole = value == std::floor(value) && std::abs(value) < 1e9;
  return fmt::format("{:.{}g}", value, is_whole ? 9 : 4 + static_cast<int>(std::clamp(closeness, 0.0, 13.0)));
}

Json plot_json(const Plot& plot) {
  Json runs = Json::array();
  for (const Plot::Trace& trace : plot.traces) {
    Json points = Json::array();
    for (const Plot::Point& point : trace.points)
      points.push_back({to_json(point.step), std::isnan(point.value) ? Json() : Json(point.value)});
    runs.push_back({{"name", trace.name}, {"points", std::move(points)}});
  }
  return {{"path", plot.path},
          {"from", to_json(plot.first)},
          {"to", to_json(plot.last)},
          {"divergence", plot.divergence ? to_json(*plot.divergence) : Json()},
          {"runs", std::move(runs)}};
}

Plot plot_from_json(const Json& json) {
  const auto step = [](const Json& number) { return whole_number(number).value_or(0); };
  Plot plot{
      json.at("path"), step(json.at("from")), step(json.at("to")), whole_number(json.at("divergence")), {}};
  for (const Json& run : json.at("runs")) {
    Plot::Trace& trace = plot.traces.emplace_back(Plot::Trace{run.at("name"), {}});
    for (const Json& point : run.at("points"))
      trace.points.push_back({step(point.at(0)), point.at(1).is_null() ? NAN : point.at(1).get<double>()});
  }
  if (plot.traces.size() > 2 || plot.last < plot.first) reject("a plot has more than two runs, or no steps");
  return plot;
}

}  // namespace steplog::cli
