#pragma once

#include <optional>

#include "compare/finding.hpp"
#include "steplog/result.hpp"

namespace steplog::detail {

/// Returns what a game is told of a finding while its run goes on.
Result result_of(const Finding& finding);

/// Returns what a game is told at the end. It includes the warnings, and the error that stopped the
/// recording.
Result final_result(const Finding& finding, bool replayed_log, const std::optional<Error>& record_error);

/// Prints a result as one line on standard error. It prints nothing if the result has no message.
void print_result(const Result& result);

}  // namespace steplog::detail
