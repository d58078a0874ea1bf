#pragma once

#include "cli/lines/valgrind.hpp"
#include "cli/trace/traced_step.hpp"

namespace steplog::cli {

/// Puts into words the one of Valgrind's errors that bears the most on some fields, by a trace of the failing
/// steps. An error bears on them if it lies on a line that went into them, or on one of the `suspects`. A
/// race also does if it lies in a function that has read or computed them.
Traced errors_that_bear(const std::vector<ValgrindError>& errors, const TracedStep& step,
                        std::span<const Difference> fields, const std::vector<BlamedLine>& suspects);

}  // namespace steplog::cli
