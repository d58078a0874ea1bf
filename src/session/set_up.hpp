#pragma once

#include "session/core.hpp"
#include "steplog/detail/session/build_facts.hpp"

namespace steplog::detail {

/// Resolves the configuration of a run, opens its logs, and chooses its input source and its observers. If
/// the command started the game, its request replaces `mode`. Throws what the constructor of Session throws,
/// and tells the command of the error first.
SessionParts set_up_session(Options options, InspectBuild inspect, const RunMode& mode, FileSystem& files);

}  // namespace steplog::detail
