#include <regex>

#include "support/common.hpp"

namespace steplog::test {
namespace {

// The table in docs/architecture.md, whose rows are "| 2 | `state`, `input` | ...".
std::map<std::string, int> documented_floors() {
  std::map<std::string, int> floors;
  const std::regex row(R"(\| (\d) \| ([^|]*) \|.*)");
  const std::regex name("`([a-z]+)`");
  for (const std::string& line : lines_of(read_text(source_path("docs/architecture.md")))) {
    std::smatch cells;
    if (!std::regex_match(line, cells, row)) continue;
    for (std::sregex_iterator module(cells[2].first, cells[2].second, name), end; module != end; ++module)
      floors[(*module)[1]] = std::stoi(cells[1]);
  }
  return floors;
}

// What is wrong with a file in `module` having this line, or nothing.
std::string breach(const std::map<std::string, int>& floors, const std::string& module,
                   const std::string& line) {
  static const std::regex own(R"(#include ["<]steplog/([a-z]+)/.*)");
  static const std::map<std::string, int> lowest_floor{
      {"<nlohmann/", 5}, {"<fmt/", 5}, {"<png.h", 5}, {"<SDL", 4}, {"<CLI/", 7}};
  if (!line.starts_with("#include")) return "";
  for (const auto& [library, floor] : lowest_floor) {
    if (line.find(library) != std::string::npos && floors.at(module) < floor) return line;
  }
  std::smatch included;
  if (!std::regex_match(line, included, own)) return line.find("\"..") != std::string::npos ? line : "";
  const bool is_allowed = included[1] == module || floors.at(included[1]) < floors.at(module) ||
                          (module == "clock" && included[1] == "base");
  return is_allowed ? "" : line;
}

}  // namespace

TEST_CASE("a module includes only modules on lower floors") {
  const std::map<std::string, int> floors = documented_floors();
  CHECK(!breach(floors, "state", R"(#include "steplog/log/entry.hpp")").empty());
  CHECK(!breach(floors, "session", "#include <nlohmann/json.hpp>").empty());
  const Path root = source_path("src/steplog");
  int files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (!entry.is_regular_file() || entry.path().parent_path() == root) continue;
    INFO(entry.path());
    const std::string module = *entry.path().lexically_relative(root).begin();
    REQUIRE(floors.contains(module));
    for (const std::string& line : lines_of(read_text(entry.path()))) {
      if (const std::string wrong = breach(floors, module, line); !wrong.empty()) FAIL_CHECK(wrong);
    }
    ++files;
  }
  CHECK(files > 200);
}

}  // namespace steplog::test
