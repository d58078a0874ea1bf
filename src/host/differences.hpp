#pragma once

#include "compare/finding.hpp"
#include "steplog/detail/session/erased.hpp"
#include "steplog/options.hpp"

namespace steplog::detail {

/// Returns a few lines for the viewer, each with a field that differs and its two values. `state` must be the
/// one that `finding` is about, in a replay of `options.replay`. If the log has no values there, they are
/// worked out from its hash, which may take half a second.
std::vector<std::string> describe_differences(const Finding& finding, const StateRef& state,
                                              const Options& options);

}  // namespace steplog::detail
