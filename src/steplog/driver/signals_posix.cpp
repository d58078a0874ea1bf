// This process's own signals and surroundings.

#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "steplog/base/text.hpp"
#include "steplog/driver/process.hpp"

namespace steplog::detail {

Path own_program() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

bool Exit::is_abort() const { return signal == SIGABRT; }

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int number) { interrupting_signal = number; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);  // A second Ctrl-C does not wait for the first.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    ::sigaction(number, nullptr, &before);
    if (number != SIGHUP || before.sa_handler != SIG_IGN) ::sigaction(number, &action, nullptr);
  }
}

void exit_interrupted() {
  std::fflush(nullptr);
  std::signal(interrupting_signal, SIG_DFL);
  std::raise(interrupting_signal);
  std::_Exit(128 + interrupting_signal);
}

unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return static_cast<unsigned>(CPU_COUNT(&allowed));
#endif
  return static_cast<unsigned>(std::max(1L, ::sysconf(_SC_NPROCESSORS_ONLN)));
}

std::string Exit::describe() const {
  if (signal == 0) return cat("exit code ", code);
  const std::map<int, const char*> names{{SIGSEGV, "SIGSEGV"}, {SIGABRT, "SIGABRT"}, {SIGFPE, "SIGFPE"},
                                         {SIGILL, "SIGILL"},   {SIGBUS, "SIGBUS"},   {SIGKILL, "SIGKILL"},
                                         {SIGTRAP, "SIGTRAP"}, {SIGTERM, "SIGTERM"}, {SIGPIPE, "SIGPIPE"},
                                         {SIGINT, "SIGINT"}};
  return names.contains(signal) ? cat("signal ", signal, " (", names.at(signal), ')')
                                : cat("signal ", signal);
}

}  // namespace steplog::detail
