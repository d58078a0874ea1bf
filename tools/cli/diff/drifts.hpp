#pragma once

#include <functional>

#include "cli/system/common.hpp"
#include "log/reader.hpp"
#include "value/field_path.hpp"

namespace steplog::cli {

/// How a number in B moves away from that in A. Sizes are of B minus A.
struct Drift {
  FieldPath path;
  /// The first step at which they differ.
  std::uint64_t began = 0;
  /// The largest gap, and where it is.
  double gap = 0;
  std::uint64_t gap_step = 0;
  /// Set if at least half of that gap opens in one step, which is a jump and no drift.
  std::optional<std::uint64_t> jump_step;
  double jump = 0;
  /// For a drift: its mean growth in a step, and if it feeds on itself, the steps in which it doubles.
  double rate = 0;
  std::optional<double> doubling_steps;
};

/// Follows each of `paths` that both logs have numbers for, from `step` to their end. `on_step` may throw.
std::vector<Drift> find_drifts(LogReader& a, LogReader& b, std::uint64_t step,
                               const std::vector<FieldPath>& paths, const std::function<void()>& on_step);

}  // namespace steplog::cli
