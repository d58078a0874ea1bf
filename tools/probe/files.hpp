#pragma once

#include <array>
#include <climits>

// The files that a game reads. The probe reports them, and can put another file, or none, in the place of
// one.
namespace probe {

using PathText = std::array<char, PATH_MAX>;

/// Writes the path from the root, with no `.` or `..` in it, for one that starts at the open folder `folder`.
/// Returns false if that cannot be told.
bool make_absolute(int folder, const char* path, PathText& into);

/// Returns the path to use in place of one that the game has asked for, and reports its use.
const char* routed(int folder, const char* path, bool writes);
/// Does the same for `fopen` with this mode.
const char* routed_stream(const char* path, const char* mode);

/// Whether the game is to find nothing at this absolute path.
bool is_hidden(const char* path);

}  // namespace probe
