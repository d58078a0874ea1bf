#pragma once

#include "cli/diff/drifts.hpp"
#include "cli/diff/slips.hpp"
#include "cli/json/value.hpp"

namespace steplog::cli {

/// One element of `slips` and of `drifts`, each with a `summary` for a person.
Json slip_json(const Slip& slip);
Json drift_json(const Drift& drift);

/// The summaries of both that a result has.
std::vector<std::string> time_summaries(const Json& result);

}  // namespace steplog::cli
