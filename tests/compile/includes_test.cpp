#include <regex>

#include "support/compiler.hpp"

namespace steplog::test {
namespace {

// The tables of folders in docs/architecture.md, whose rows are "| 2 | `clock` | `clock.hpp`, `pacer.hpp` |
// ...".
class Floors {
 public:
  Floors() {
    const std::regex row(R"(\| (\d+) \| `([a-z/]+)` \|.*)");
    const std::regex header(R"(`(\w+\.h(pp)?)`)");
    for (const std::string& line : lines_of(read_text(source_path("docs/architecture.md")))) {
      std::smatch cells;
      if (!std::regex_match(line, cells, row)) continue;
      floors_[cells[2]] = std::stoi(cells[1]);
      for (std::sregex_iterator found(line.begin(), line.end(), header), end; found != end; ++found)
        public_headers_["steplog/" + (*found)[1].str()] = cells[2];
    }
  }

  // Whether `file` may have `line`. Both spell a file as an #include does.
  [[nodiscard]] bool allow(const std::string& file, const std::string& line) const {
    static const std::regex own(R"re(#include "([^"]*)".*)re");
    static const std::map<std::string, std::string> lowest_users{
        {"<SDL", "host"},           {"<steplog/", "none"},    {"<fmt/", "cli/system"},
        {"<nlohmann/", "cli/json"}, {"<png.h", "cli/frames"}, {"<zlib.h", "cli/inspect"},
        {"<CLI/", "cli/console"}};
    if (!line.starts_with("#include")) return true;
    const std::string folder = folder_of(file);
    for (const auto& [library, lowest] : lowest_users) {
      if (line.find(library) != std::string::npos)
        return floors_.contains(lowest) && floors_.at(folder) >= floors_.at(lowest);
    }
    std::smatch included;
    if (!std::regex_match(line, included, own)) return true;
    if (file.starts_with("steplog/") && !included.str(1).starts_with("steplog/")) return false;
    const std::string other = folder_of(included[1]);
    return other == folder || (floors_.contains(other) && floors_.at(other) < floors_.at(folder));
  }

  [[nodiscard]] bool lists(const std::string& file) const { return floors_.contains(folder_of(file)); }

 private:
  [[nodiscard]] std::string folder_of(std::string file) const {
    if (public_headers_.contains(file)) return public_headers_.at(file);
    if (file == "cli/main.cpp") return "cli/commands";
    constexpr std::string_view details = "steplog/detail/";
    if (file.starts_with(details)) file.erase(0, details.size());
    return file.substr(0, file.find('/', file.starts_with("cli/") ? 4 : 0));
  }

  std::map<std::string, int> floors_;
  std::map<std::string, std::string> public_headers_;
};

// The C and C++ files under a folder, each by the name that an #include gives it.
std::map<std::string, Path> files_under(std::string_view folder) {
  const std::regex source(R"(.*?/(?:src/include|src|tools)/(.*\.(cpp|hpp|h|inc)))");
  std::map<std::string, Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
    const std::string path = '/' + entry.path().lexically_relative(source_path("")).string();
    if (std::smatch parts; std::regex_match(path, parts, source)) files[parts[1]] = entry.path();
  }
  return files;
}

}  // namespace

TEST_CASE("a folder of the library or the command includes only folders on lower floors") {
  const Floors floors;
  CHECK(floors.allow("log/reader.cpp", R"(#include "steplog/clock.hpp")"));
  CHECK(!floors.allow("archive/hasher.cpp", R"(#include "log/entry.hpp")"));
  CHECK(!floors.allow("value/shape.cpp", R"(#include "steplog/session.hpp")"));
  CHECK(!floors.allow("steplog/session.hpp", R"(#include "base/text.hpp")"));
  CHECK(!floors.allow("session/core.cpp", "#include <nlohmann/json.hpp>"));
  CHECK(!floors.allow("cli/game/game.cpp", R"(#include "cli/report/outcome.hpp")"));
  CHECK(!floors.allow("cli/game/game.cpp", R"(#include "../report/outcome.hpp")"));

  std::map<std::string, Path> files = files_under("src");
  files.merge(files_under("tools/cli"));
  CHECK(files.size() > 250);
  for (const auto& [name, path] : files) {
    INFO(name);
    REQUIRE(floors.lists(name));
    for (const std::string& line : lines_of(read_text(path))) {
      if (!floors.allow(name, line)) FAIL_CHECK(line);
    }
  }
}

TEST_CASE("each public header compiles alone, and each installed header is needed by one") {
  const Shell shell;
  std::string needed;
  const std::map<std::string, Path> installed = files_under("src/include");
  for (const auto& [name, path] : installed) {
    if (name.starts_with("steplog/detail/")) continue;
    const std::string code = cat("#include <", name, ">\n");
    if (!can_compile(code)) return;
    write_text(shell / "alone.cpp", code);
    const std::string command = compiler() + " -Wall -Wextra -Werror -fsyntax-only -MMD -MF - alone.cpp";
    needed += shell.must(command);
    if (name == "steplog/state.hpp") needed += shell.must(command + " -fno-exceptions -fno-rtti");
  }
  CHECK(installed.size() > 20);
  for (const auto& header : installed) CHECK_HAS(needed, "/src/include/" + header.first);
}

}  // namespace steplog::test
