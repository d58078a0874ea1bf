#include "support/compiler.hpp"

namespace steplog::test {

// The blocks of one page are one file, so a later block may use what an earlier one defines.
TEST_CASE("the C++ in the docs compiles") {
  std::vector<Path> pages{source_path("README.md")};
  for (const auto& entry : std::filesystem::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  const Shell shell;
  int compiled = 0;
  for (const Path& page : pages) {
    std::string code;
    bool inside = false;
    int number = 0;
    for (const std::string& line : lines_of(read_text(page))) {
      ++number;
      if (line.starts_with("```")) {
        inside = line == "```cpp";
        if (inside) code += cat("#line ", number + 1, " \"", page.filename().string(), "\"\n");
      } else if (inside) {
        code += line + '\n';
      }
    }
    if (code.empty()) continue;
    write_text(shell / "page.cpp", code);
    shell.must(compiler() + " -Wall -Werror -fsyntax-only page.cpp");
    ++compiled;
  }
  CHECK(compiled >= 2);
}

}  // namespace steplog::test
