#pragma once

#include "cli/system/shell_words.hpp"
#include "support/shell.hpp"

namespace steplog::test {

inline constexpr bool is_sanitized =
    std::string_view(STEPLOG_CXX_FLAGS).find("-fsanitize") != std::string_view::npos;

inline constexpr bool has_entt = STEPLOG_HAS_ENTT != 0;
inline constexpr bool has_lua = STEPLOG_HAS_LUA != 0;

/// Whether the optional libraries that `code` needs are installed. If not, the test is reported as skipped.
inline bool can_compile(std::string_view code) {
  const auto includes = [code](const char* header) { return code.find(header) != std::string_view::npos; };
  const bool can =
      (has_entt || !includes("<steplog/entt.hpp>")) && (has_lua || !includes("<steplog/lua.hpp>"));
  if (!can) skip_test("EnTT or Lua is missing; see tools/setup examples");
  return can;
}

/// The compiler with the flags that the library was built with.
inline std::string plain_compiler(std::string_view program = STEPLOG_COMPILER) {
  return cat("CPATH=", shell_word(STEPLOG_DEPENDENCY_INCLUDES), ' ', shell_word(program), ' ',
             STEPLOG_CXX_FLAGS);
}

/// The start of a command that compiles a file against the headers in the source tree.
inline std::string compiler(std::string_view program = STEPLOG_COMPILER) {
  return cat(plain_compiler(program), " -std=c++20 -I", shell_word(source_path("src/include").string()));
}

/// The same choice, as arguments for CMake.
inline std::string cmake_toolchain() {
  const std::string flags = shell_word(STEPLOG_CXX_FLAGS);
  return cat("-DCMAKE_CXX_COMPILER=", shell_word(STEPLOG_COMPILER), " -DCMAKE_CXX_FLAGS=", flags,
             is_sanitized ? " -DCMAKE_C_COMPILER=clang -DCMAKE_C_LINK_EXECUTABLE='clang++ <FLAGS> "
                            "<LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>' -DCMAKE_C_FLAGS=" +
                                flags
                          : "");
}

}  // namespace steplog::test
