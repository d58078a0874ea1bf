#pragma once

#include "cli/lines/tracing.hpp"
#include "cli/trace/traced_step.hpp"

namespace steplog::cli {

/// Makes the searches on steps that fail against their log, from the likeliest kind of change to the least,
/// and puts the best hits into words.
Traced search_and_explain(TracedStep& step, const Oracle& oracle);

}  // namespace steplog::cli
