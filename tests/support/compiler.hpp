#pragma once

#include "steplog/driver/command.hpp"
#include "support/shell.hpp"

namespace steplog::test {

/// The start of a command that compiles a file against the headers in the source tree.
inline std::string compiler(std::string_view program = STEPLOG_COMPILER) {
  return cat("CPATH=", shell_word(STEPLOG_CEREAL_INCLUDES), ' ', shell_word(program), " -std=c++20 ",
             STEPLOG_CXX_FLAGS, " -I", shell_word(source_path("src").string()));
}

}  // namespace steplog::test
