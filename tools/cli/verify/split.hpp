#pragma once

#include "cli/verify/verify.hpp"

namespace steplog::cli {

/// Verifies one recording in segments, at once, each from a keyframe. A segment's last state and the next
/// one's restored state are checked against the same hash. On any failure, or if an unhashed field differs,
/// the whole is replayed, so the verdict is that of `verify`; or `nondeterministic` if only the segments
/// fail.
Outcome verify_split(const Path& recording, const VerifyOptions& options, unsigned jobs,
                     const OnProgress& on_progress = {});

}  // namespace steplog::cli
