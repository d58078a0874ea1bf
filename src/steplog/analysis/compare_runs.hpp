#pragma once

#include "steplog/analysis/outcome.hpp"

namespace steplog::detail {

/// Compares two logs, and puts the difference in context. All trouble becomes the verdict.
Outcome compare_runs(const Path& a, const Path& b, const ReadOptions& options = {},
                     const OnProgress& on_progress = {});

}  // namespace steplog::detail
