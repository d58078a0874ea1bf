#include "cli/report/blamed_line.hpp"

#include <algorithm>

namespace steplog::cli {

void add_line(std::vector<BlamedLine>& lines, BlamedLine line) {
  const auto is_same = [&line](const BlamedLine& other) {
    return other.stack[0].file == line.stack[0].file && other.stack[0].line == line.stack[0].line;
  };
  if (!line.stack.empty() && std::none_of(lines.begin(), lines.end(), is_same))
    lines.push_back(std::move(line));
}

}  // namespace steplog::cli
