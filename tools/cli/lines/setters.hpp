#pragma once

#include "cli/report/blamed_line.hpp"
#include "cli/trace/variables.hpp"

namespace steplog::cli {

/// Reads the machine code of the file that holds `code`, for a line outside any constructor that stores to a
/// variable. A replay may never run it. A global is known by its address. A member is known only by its
/// offset and by its name being on the line, so the result is a hint.
std::optional<BlamedLine> possible_setter(const Variable& variable, std::uint64_t code, const CodeMap& map,
                                          const Tracee& game);

/// Whether the source of a line has the name of a variable, or of the member that it is.
bool names_variable(const SourceLine& line, const Variable& variable);

/// Whether a line that has written to a variable only gives it its first value. It does if it is in a
/// constructor, or if it does not name the variable, as one that makes or clears a whole object.
bool gives_first_value(const SourceLine& line, const Variable& variable);

}  // namespace steplog::cli
