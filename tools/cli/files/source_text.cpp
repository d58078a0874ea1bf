#include "cli/files/source_text.hpp"

#include "cli/files/text_file.hpp"

namespace steplog::cli {

std::vector<std::string> source_text(const std::string& file, std::uint64_t first, std::uint64_t last) {
  std::vector<std::string> lines;
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(from_utf8(file), unknown)) return lines;
  try {
    LineReader reader(from_utf8(file));
    std::string line;
    for (std::uint64_t number = 1; number <= last && reader.next(line); ++number) {
      if (number >= first) lines.push_back(line);
    }
  } catch (const Error&) {  // The report still names the line.
    lines.clear();
  }
  return lines;
}

}  // namespace steplog::cli
