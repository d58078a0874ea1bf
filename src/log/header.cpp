#include "log/header.hpp"

#include <array>

#include "base/text.hpp"

namespace steplog::detail {
namespace {

constexpr std::array<std::string_view, 3> detail_names{"hash", "fields", "full"};

}  // namespace

std::string_view detail_name(Detail detail) { return detail_names.at(static_cast<std::size_t>(detail)); }

std::optional<Detail> parse_detail(std::string_view name) {
  for (std::size_t i = 0; i < detail_names.size(); ++i) {
    if (detail_names[i] == name) return static_cast<Detail>(i);
  }
  return std::nullopt;
}

std::string describe_clock(const ClockConfig& clock) {
  return cat(clock.steps_per_second, " steps and ", clock.source_frames_per_second,
             " source frames a second");
}

bool same_steps(const ClockConfig& a, const ClockConfig& b) {
  return a.steps_per_second == b.steps_per_second && a.source_frames_per_second == b.source_frames_per_second;
}

}  // namespace steplog::detail
