#include <io.h>

#include "cli/system/terminal.hpp"
#include "os/windows.hpp"

namespace steplog::cli {

bool is_terminal(std::FILE* stream) { return _isatty(_fileno(stream)) != 0; }

std::optional<unsigned> terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen) == 0) return std::nullopt;
  return static_cast<unsigned>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

}  // namespace steplog::cli
