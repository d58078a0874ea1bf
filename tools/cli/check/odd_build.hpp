#pragma once

#include "cli/check/baseline.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {

/// A build that repeats itself.
struct Build {
  PinnedRunner* runner;
  const Baseline* baseline;
  Outcome* outcome;
};

/// Groups builds by how they run. For each build outside the largest group, the outcome then says how it
/// differs from that group. If two groups are equally large, the one that matches the recording counts as
/// right.
void name_odd_builds(const std::vector<Build>& builds);

}  // namespace steplog::cli
