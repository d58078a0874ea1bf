#pragma once

#include "cli/report/outcome.hpp"

namespace steplog::cli {

/// Compares two logs, and puts the difference in context. Any trouble becomes the verdict.
Outcome compare_runs(const Path& a, const Path& b, const ReadOptions& options, const LayoutOptions& layout,
                     const OnProgress& on_progress);

}  // namespace steplog::cli
