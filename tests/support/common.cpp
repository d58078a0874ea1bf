#include "support/common.hpp"

#include "os/system.hpp"

namespace steplog::test {

Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  FAIL("no steplog::Error was thrown");
  return {Errc::misuse, ""};
}

std::string search_failure(std::string_view text, std::string_view part, bool wanted) {
  if ((text.find(part) != std::string_view::npos) == wanted) return "";
  return cat(wanted ? "there is no <" : "there is <", part, "> in: ", text);
}

std::string read_text(const Path& path) { return std::string(text_of(read_file(path, 1024 * mebibyte))); }

void write_text(const Path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  if (!file.flush()) FAIL("cannot write " << path);
}

Strings lines_of(std::string_view text) {
  Strings lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Path source_path(std::string_view relative) { return Path(STEPLOG_SOURCE_DIR) / relative; }

std::string program(std::string_view name) {
  const Path shipped = Path(STEPLOG_BINARY_DIR) / "bin" / name;
  return std::filesystem::exists(shipped) ? shipped : Path(STEPLOG_BINARY_DIR) / "test-bin" / name;
}

std::uint64_t test_seed() {
  return parse_decimal(get_environment("STEPLOG_TEST_SEED").value_or("")).value_or(1);
}

}  // namespace steplog::test
