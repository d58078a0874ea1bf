#pragma once

#include "cli/system/crash_tracer.hpp"

namespace steplog::cli {

/// A place in a program's source. Without debug information, `file` is empty and `line` is 0.
struct SourceLine {
  /// Its name with the types of its parameters, if the program has them.
  std::string function;
  std::string file;
  std::uint64_t line = 0;

  friend bool operator==(const SourceLine&, const SourceLine&) = default;
};

/// Returns the line of an instruction, and then that of each call by which it was inlined. Returns nothing if
/// not even the function is known, as in a stripped program or when the command was built without libdw. Any
/// thread may call it.
std::vector<SourceLine> source_lines(const CodeAddress& address);

/// Adds a folder to the places where separate debug files are looked for, by name and by build id. Call it
/// before any line is asked for.
void search_for_debug_files_in(const Path& folder);
/// Returns the separate file that a program's debug information comes from, or nothing.
std::string debug_file_of(const std::string& program);

/// Returns how far from `main` a program has the code of a line, in each function that has some. Returns
/// nothing if that is not known.
std::vector<std::int64_t> offsets_of_line(const std::string& program, const std::string& file,
                                          std::uint64_t line);

}  // namespace steplog::cli
