#include <fcntl.h>
#include <io.h>

#include "cli/system/interrupt.hpp"
#include "os/windows.hpp"

namespace steplog::cli {

void catch_interrupts() {
  SetConsoleCtrlHandler([](DWORD /*event*/) -> BOOL { return interrupting_signal.exchange(1) == 0; }, TRUE);
  // Output is UTF-8 with line feeds, and a script on standard input may be UTF-16.
  SetConsoleOutputCP(CP_UTF8);
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
}

void exit_interrupted() {
  std::fflush(nullptr);
  std::_Exit(static_cast<int>(STATUS_CONTROL_C_EXIT));
}

}  // namespace steplog::cli
