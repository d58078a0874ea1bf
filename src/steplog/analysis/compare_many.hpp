#pragma once

#include "steplog/analysis/outcome.hpp"

namespace steplog::detail {

/// One comparison for `diff` to make.
struct LogPair {
  Path expected;
  Path actual;
  /// Names the logs that agree with `expected`, if `actual` is an odd one out.
  std::string majority;
};

/// Two logs are one pair. Two folders give a pair for each name in either. Three or more logs are each
/// paired with one from the largest group that agrees. Throws `Errc::invalid_argument` for any other mix.
std::vector<LogPair> pair_logs(const std::vector<Path>& places, const ReadOptions& options);

Outcome compare_pair(const LogPair& pair, const ReadOptions& options, const OnProgress& on_progress);

}  // namespace steplog::detail
