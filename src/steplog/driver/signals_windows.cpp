// This process's own signals and surroundings.

#include <fcntl.h>
#include <io.h>

#include <thread>

#include "steplog/base/windows.hpp"
#include "steplog/driver/process.hpp"

namespace steplog::detail {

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

unsigned usable_cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

// Only the probe is found by this, and there is none here.
Path own_program() { return {}; }

bool Exit::is_abort() const { return code == 3; }

// An exception's code is negative as an int.
std::string Exit::describe() const {
  return code < 0 ? "exception 0x" + hex(static_cast<std::uint32_t>(code), 8) : cat("exit code ", code);
}

}  // namespace steplog::detail
