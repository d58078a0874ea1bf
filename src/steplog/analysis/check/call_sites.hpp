#pragma once

#include "steplog/analysis/check/lab.hpp"

namespace steplog::detail {

/// For each site, the innermost frame that is the game's own, by `addr2line`. Those that come out alike
/// are given once. With no debug information a site has a function at most.
std::vector<CallSite> locate(const std::vector<ProbedSite>& sites);

}  // namespace steplog::detail
