#pragma once

#include "cli/check/catalog.hpp"
#include "cli/check/pinned_runner.hpp"
#include "cli/lines/tracing.hpp"

namespace steplog::cli {

/// Has a game in Python or Lua trace its own lines in the step of `failure`, or in its set-up. The result has
/// the line that is the last to change a field which differs. Before that come the lines that may have
/// brought `cause` into it, such as a loop over a set. All of them are hints, since none is varied by itself.
///
/// If those fields do not change under `conditions`, it looks again under the pinned ones.
Traced trace_script(PinnedRunner& runner, Request request, const Conditions& conditions,
                    const Finding& failure, std::optional<CauseKind> cause);

}  // namespace steplog::cli
