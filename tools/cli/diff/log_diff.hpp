#pragma once

#include <functional>

#include "cli/system/common.hpp"
#include "compare/finding.hpp"
#include "log/reader.hpp"

namespace steplog::cli {

/// How two logs differ.
struct LogDiff {
  /// A is the expected side, and B the actual.
  Finding finding;
  Header a;
  Header b;
  /// Whether the message is about A's file alone, as it is when that cannot be read or was cut short.
  bool a_is_at_fault = false;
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
                  const OnProgress& on_progress = {}, const LayoutOptions& layout = {});

}  // namespace steplog::cli
