#pragma once

#include "cli/lines/involved.hpp"
#include "cli/lines/valgrind.hpp"

namespace steplog::cli {

/// Puts into words the one of Valgrind's errors that bears the most on the failure. An error does if it lies
/// on an involved line, and a race also does if it lies in an involved function. `subject` names the steps.
Traced errors_that_bear(const std::vector<ValgrindError>& errors, const Involved& involved,
                        const std::string& subject);

}  // namespace steplog::cli
