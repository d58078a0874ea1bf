#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "os/system.hpp"

namespace steplog::detail {

std::uint64_t process_id() { return static_cast<std::uint64_t>(::getpid()); }

std::vector<std::string> program_arguments(int argc, char** argv) {
  return {argv + (argc > 0 ? 1 : 0), argv + argc};
}

std::optional<std::string> get_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

void* find_function(const char* name) { return ::dlsym(RTLD_DEFAULT, name); }

bool has_static_storage(const void* object) {
  Dl_info module{};
  return ::dladdr(object, &module) != 0;
}

StackBounds stack_bounds() {
#if defined(__APPLE__)
  const auto high = reinterpret_cast<std::uintptr_t>(::pthread_get_stackaddr_np(::pthread_self()));
  return {high - ::pthread_get_stacksize_np(::pthread_self()), high};
#elif defined(__linux__)
  pthread_attr_t attributes;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return {};
  void* low = nullptr;
  std::size_t size = 0;
  ::pthread_attr_getstack(&attributes, &low, &size);
  ::pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(low), reinterpret_cast<std::uintptr_t>(low) + size};
#else
  return {};
#endif
}

void print_message(const std::string& text) {
  sigset_t broken_pipe;
  sigset_t before;
  sigset_t pending;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  std::fprintf(stderr, "steplog: %s\n", text.c_str());
  if (int taken = 0; sigismember(&before, SIGPIPE) == 0 && ::sigpending(&pending) == 0 &&
                     sigismember(&pending, SIGPIPE) == 1)
    ::sigwait(&broken_pipe, &taken);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void break_into_debugger() { std::raise(SIGTRAP); }

void unset_environment(const char* name) { ::unsetenv(name); }

}  // namespace steplog::detail
