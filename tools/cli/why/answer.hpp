#pragma once

#include "cli/verify/verify.hpp"

namespace steplog::cli {

/// Puts first what gives the log's hash. But whatever makes two builds differ says more than that they do.
void rank_causes(CheckFacts& check);

/// Turns all that `why` has found into its answer. It puts the best cause first, lists each cause
/// that is still open as not tried for `reason`, and chooses the next command. `scene` is null if no failure
/// was examined.
void finish_answer(const Scene* scene, const VerifyOptions& options, const std::string& reason,
                   Outcome& outcome);

}  // namespace steplog::cli
