#include <regex>

#include "support/compiler.hpp"
#include "support/docs.hpp"
#include "support/lines.hpp"

namespace steplog::test {
namespace {

// Its first line is "--- FILE", and "@@" parts its changes.
void apply_diff(const Shell& shell, const Strings& lines) {
  const Path file = shell / lines.at(0).substr(4);
  std::string text = read_text(file);
  std::string before;
  std::string after;
  for (std::size_t i = 1; i <= lines.size(); ++i) {
    if (i == lines.size() || lines[i] == "@@") {
      CHECK_HAS(text, before);
      text.replace(text.find(before), before.size(), after);
      before = after = "";
      continue;
    }
    if (lines[i].at(0) != '+') before += lines[i].substr(1) + '\n';
    if (lines[i].at(0) != '-') after += lines[i].substr(1) + '\n';
  }
  write_text(file, text);
}

// Each "$ " line is run, and the lines under it must be in what it prints. One with none must succeed.
void follow_transcript(const Shell& shell, const std::string& setup, const Strings& lines) {
  std::string printed;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!lines[i].starts_with("$ ")) {
      if (!lines[i].ends_with("...")) CHECK_HAS(printed, lines[i] + '\n');
    } else if (i + 1 == lines.size() || lines[i + 1].starts_with("$ ")) {
      shell.must(setup + lines[i].substr(2));
    } else {
      printed = shell.run(setup + lines[i].substr(2)).all();
    }
  }
}

}  // namespace

TEST_CASE("the C++ and the C in the docs compile") {
  const std::string include = " -I" + shell_word(source_path("src/include").string());
  const int compiled = compile_manual(source_path(""), "cc -std=c99" + include, compiler(), can_compile);
  CHECK(compiled >= 6);
}

TEST_CASE("every link in the docs leads to a file, and to a heading in it") {
  const std::regex link(R"(\]\(([^):#]*)#?([^):]*)\))");
  for (const Path& page : manual_pages(source_path(""))) {
    const std::string text = read_text(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      INFO(page << ' ' << found->str());
      const Path target = (*found)[1].length() == 0 ? page : page.parent_path() / (*found)[1].str();
      REQUIRE(std::filesystem::exists(target));
      const std::regex heading("# " + std::regex_replace((*found)[2].str(), std::regex("-"), ",?[ -]") + '\n',
                               std::regex::icase);
      if ((*found)[2].length() != 0) CHECK(std::regex_search(read_text(target), heading));
    }
  }
}

TEST_CASE("the tutorial can be followed in an empty folder") {
  const TempFolder prefix;
  const Shell shell;
  const std::string installed = shell_word(prefix.path().string());
  shell.must(
      cat(shell_word(STEPLOG_CMAKE), " --install ", shell_word(STEPLOG_BINARY_DIR), " --prefix ", installed));
  const std::string setup = cat("export PATH=", installed, "/bin:$PATH CMAKE_PREFIX_PATH=", installed,
                                ":$CMAKE_PREFIX_PATH CXX=", shell_word(STEPLOG_COMPILER),
                                " CXXFLAGS=", shell_word(STEPLOG_CXX_FLAGS), "; ");
  for (const Block& block : blocks_of(source_path("docs/tutorial.md"))) {
    INFO("line " << block.first_line);
    if (block.language == "console") {
      if (is_sanitized && block.lines[0].find(" check ") != std::string::npos) continue;
      follow_transcript(shell, setup, block.lines);
    } else if (block.language == "diff") {
      apply_diff(shell, block.lines);
    } else {
      // A file, whose first line is a comment with its name.
      std::ofstream file(shell / block.lines.at(0).substr(block.lines[0].find(' ') + 1));
      for (const std::string& line : block.lines) file << line << '\n';
    }
  }
  CHECK(shell.verdict("verify --game build/game recordings", "match").at("steps_checked") == 600);
}

TEST_CASE("the transcripts of the README and of the pages on layouts and lines are real") {
  const std::string page = GENERATE("docs/layout.md", "README.md", "docs/lines.md");
  if (page != "docs/layout.md" && !can_trace()) return;
  const Shell shell;
  const std::vector<Block> blocks = blocks_of(source_path(page));
  const auto transcript = std::find_if(blocks.begin(), blocks.end(),
                                       [](const Block& block) { return block.language == "console"; });
  REQUIRE(transcript != blocks.end());
  follow_transcript(shell, "", transcript->lines);
}

}  // namespace steplog::test
