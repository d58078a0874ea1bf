#pragma once

#include "steplog/analysis/check/experiments.hpp"

namespace steplog::detail {

/// A build that repeats itself.
struct Build {
  Lab* lab;
  const Baseline* baseline;
  Outcome* outcome;
};

/// Groups builds by how they run. The outcome of each outside the largest group becomes how it differs from
/// that group. Of two groups of one size, that which matches the recording is taken for the right one.
void name_odd_builds(const std::vector<Build>& builds);

}  // namespace steplog::detail
