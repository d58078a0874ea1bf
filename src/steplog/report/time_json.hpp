#pragma once

#include "steplog/analysis/json_value.hpp"
#include "steplog/diff/drifts.hpp"
#include "steplog/diff/slips.hpp"

namespace steplog::detail {

/// One element of `slips` and of `drifts`, each with a `summary` for a person.
Json slip_json(const Slip& slip);
Json drift_json(const Drift& drift);

/// The summaries of both that a result has.
std::vector<std::string> time_summaries(const Json& result);

}  // namespace steplog::detail
