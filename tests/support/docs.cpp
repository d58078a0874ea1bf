#include "support/docs.hpp"

namespace steplog::test {

std::vector<Block> blocks_of(const Path& page) {
  std::vector<Block> blocks;
  bool inside = false;
  for (int number = 1; const std::string& line : lines_of(read_text(page))) {
    ++number;
    if (!line.starts_with("```")) {
      if (inside) blocks.back().lines.push_back(line);
    } else if ((inside = !inside)) {
      blocks.push_back({line.substr(3), number, {}});
    }
  }
  return blocks;
}

std::vector<Path> manual_pages(const Path& checkout) {
  std::vector<Path> pages{checkout / "README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(checkout / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  return pages;
}

int compile_manual(const Path& checkout, const std::string& c_compiler, const std::string& cpp_compiler,
                   bool (*should_compile)(std::string_view code)) {
  const Shell shell;
  int compiled = 0;
  for (const Path& page : manual_pages(checkout)) {
    std::map<std::string, std::string> code;
    for (const Block& block : blocks_of(page)) {
      code[block.language] += cat("#line ", block.first_line, " \"", page.filename().string(), "\"\n");
      for (const std::string& line : block.lines) code[block.language] += line + '\n';
    }
    for (const std::string language : {"cpp", "c"}) {
      if (!code.contains(language) || !should_compile(code[language])) continue;
      write_text(shell / ("page." + language), code[language]);
      shell.must(
          cat(language == "c" ? c_compiler : cpp_compiler, " -Wall -Werror -fsyntax-only page.", language));
      ++compiled;
    }
  }
  return compiled;
}

}  // namespace steplog::test
