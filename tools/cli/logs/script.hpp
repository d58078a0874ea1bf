#pragma once

#include "cli/json/value.hpp"
#include "cli/json/writer.hpp"
#include "log/entry.hpp"
#include "os/file.hpp"

// Input scripts, and the lines of `dump --json`, which are one format.
namespace steplog::cli {

/// Turns a script into a log that a game can take its inputs from, and returns how many steps it gives.
/// Throws with the file and the line. Whether the fields are right, only the game can tell.
std::uint64_t compile_script(const Path& script, const Path& log);

/// Appends a step as one line. `start` is given with the first step of a log.
void write_script_line(JsonWriter& json, const Entry& entry, const Start* start, ShapeCache& shapes);

}  // namespace steplog::cli
