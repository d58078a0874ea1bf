#pragma once

#include "cli/system/common.hpp"
#include "compare/layout_change.hpp"
#include "log/reader.hpp"

namespace steplog::cli {

/// One comparison for `diff` to make.
struct LogPair {
  Path expected;
  Path actual;
  /// Names the logs that agree with `expected`, if `actual` is an odd one out.
  std::string majority;
};

/// Two logs are one pair. Two folders give a pair for each name in either. Three or more logs are each
/// paired with one from the largest group that agrees. Throws `Errc::invalid_argument` for any other mix.
std::vector<LogPair> pair_logs(const std::vector<Path>& places, const ReadOptions& options,
                               const LayoutOptions& layout);

}  // namespace steplog::cli
