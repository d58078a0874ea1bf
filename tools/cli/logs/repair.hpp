#pragma once

#include <string>
#include <vector>

#include "cli/files/output.hpp"
#include "log/reader.hpp"

namespace steplog::cli {

/// Copies the readable steps of `recording` into a sound, compact log. The copy of a log that was cut short
/// still says so. Other verbs use this to put a finished log in its place, and may add notes after its last
/// step. Returns what it did, as lines for a person. Throws if the log has no header, or if the output cannot
/// be written.
std::vector<std::string> repair(const Path& recording, const Output& output, const ReadOptions& read = {},
                                const OnProgress& on_progress = {},
                                const std::vector<Note>& more_last_notes = {});

}  // namespace steplog::cli
