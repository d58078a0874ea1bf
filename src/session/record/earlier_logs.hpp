#pragma once

#include "os/file.hpp"
#include "steplog/options.hpp"

namespace steplog::detail {

/// Frees the path of a flight recorder, because a player starts the game again before thinking to send the
/// log of its crash. The log that is there becomes NAME.previous.steplog.
///
/// A game that dies again and again at its start would soon push the crash that matters out of that name too.
/// So when a short run pushes out the log of a crash, that log becomes NAME.crashed.steplog. It stays there
/// until a crash comes that is as long, or that fills the flight recorder.
///
/// Returns where the log now is.
Path set_aside_earlier_log(const Options& options, FileSystem& files);

}  // namespace steplog::detail
