#include "cli/game/crash_identity.hpp"

#include <algorithm>
#include <cctype>

namespace steplog::cli {
namespace {

// The numbers in an assertion's message change with the inputs.
std::string last_line_without_numbers(std::string_view output) {
  output = output.substr(0, output.find_last_not_of("\r\n ") + 1);
  const std::string_view line = output.substr(output.find_last_of('\n') + 1);
  const auto is_digit = [line](std::size_t at) {
    return at < line.size() && line[at] >= '0' && line[at] <= '9';
  };
  std::string words;
  bool in_number = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (in_number && (std::isalnum(static_cast<unsigned char>(line[at])) != 0 || line[at] == '.')) continue;
    const bool was_in_number =
        std::exchange(in_number, is_digit(at) || (line[at] == '-' && is_digit(at + 1)));
    if (!in_number || !was_in_number) words += in_number ? '#' : line[at];
  }
  return words;
}

}  // namespace

CrashIdentity identify_crash(const Death& death) {
  constexpr std::size_t overflow_frames = 200;
  CrashIdentity crash{death.exit->describe(), "", {}, death.stack.size() >= overflow_frames};
  // Two assertions may share one call to abort, so the words count beside the stack.
  if (death.exit->signal == 0 || death.exit->is_abort())
    crash.last_words = last_line_without_numbers(
        death.error_output.empty() && !death.is_by_signal() ? death.output : death.error_output);
  // Where an endless recursion runs out of stack is a matter of chance, and so is the depth of any other.
  for (const SourceLine& frame :
       std::span(death.stack).subspan(crash.is_endless_recursion ? overflow_frames / 2 : 0)) {
    if (std::find(crash.stack.begin(), crash.stack.end(), frame) == crash.stack.end())
      crash.stack.push_back(frame);
  }
  if (crash.is_endless_recursion) {
    std::sort(crash.stack.begin(), crash.stack.end(), [](const SourceLine& a, const SourceLine& b) {
      return std::tie(a.function, a.file, a.line) < std::tie(b.function, b.file, b.line);
    });
  }
  return crash;
}

}  // namespace steplog::cli
