#pragma once

#include "cli/lines/tracing.hpp"
#include "cli/trace/traced_step.hpp"

namespace steplog::cli {

/// Names the lines at which the runs of two builds part. Two compilers make other instructions from the first
/// line on, so it goes by the values that any build must have: the results of float arithmetic, and what is
/// stored.
Traced compare_two_builds(TracedStep& step, const Observed& other, const std::string& other_name);

}  // namespace steplog::cli
