#pragma once

#include "support/shell.hpp"

// Reading the manual, so that tests can compile and follow what it shows.
namespace steplog::test {

/// A fenced block of a Markdown page.
struct Block {
  std::string language;
  int first_line;
  Strings lines;
};

std::vector<Block> blocks_of(const Path& page);
/// The README and the pages under docs/.
std::vector<Path> manual_pages(const Path& checkout);

/// Compiles the C and C++ of every page, and returns the number of files compiled. The blocks of one page
/// make one file, so a later block may use what an earlier one defines. A file that `should_compile`
/// refuses is left out.
int compile_manual(const Path& checkout, const std::string& c_compiler, const std::string& cpp_compiler,
                   bool (*should_compile)(std::string_view code));

}  // namespace steplog::test
