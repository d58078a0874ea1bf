#pragma once

#include <functional>

#include "steplog/base/finding.hpp"
#include "steplog/log/reader.hpp"

namespace steplog::detail {

struct LogDiff {
  /// A is the expected side, and B the actual.
  Finding finding;
  Header a;
  Header b;
  /// The first step whose states differ. When the inputs differ, it may come later, or never.
  std::optional<std::uint64_t> state_step;
  /// The first step after that at which the states are equal again.
  std::optional<std::uint64_t> first_rejoin;
  /// The step from which they stay equal to the end.
  std::optional<std::uint64_t> final_rejoin;
};

/// Compares two logs step by step, in constant memory. A file that cannot be read gives a verdict too.
/// `on_progress` gets the fraction done now and then, and may throw to stop the work.
LogDiff diff_logs(const Path& a, const Path& b, const ReadOptions& options = {},
                  const std::function<void(double)>& on_progress = {});

}  // namespace steplog::detail
