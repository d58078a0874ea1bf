#pragma once

#include "cli/lines/parting.hpp"
#include "cli/lines/tracing.hpp"

namespace steplog::cli {

/// Names the lines at which two runs of one build part.
Traced compare_one_build(TracedStep& own, TracedStep& other, const OtherRun& about);

/// Returns the first line that only one of two runs came by after they parted. Its stack may be empty. The
/// `names` are those of the runs.
BlamedLine lone_line(const Parting& parting, const std::array<const Trace*, 2>& traces,
                     const std::array<std::string, 2>& names);
/// Returns the line of the last jump that went two ways. Its stack may be empty.
BlamedLine deciding_line(const Parting& parting, const Trace& first, const std::string& other_name);

}  // namespace steplog::cli
