#include "os/system.hpp"
#include "os/windows.hpp"

// After windows.h, which it needs.
#include <shellapi.h>

#include <cstdio>

namespace steplog::detail {

std::uint64_t process_id() { return GetCurrentProcessId(); }

// What `main` is given has been through the system's code page, which lacks most letters.
std::vector<std::string> program_arguments(int argc, char** argv) {
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < argc; ++i)
    arguments.push_back(words != nullptr && count == argc ? to_utf8(words[i]) : argv[i]);
  LocalFree(words);
  return arguments;
}

std::optional<std::string> get_environment(const char* name) {
  const wchar_t* value = _wgetenv(to_wide(name).c_str());
  return value == nullptr || *value == 0 ? std::nullopt : std::optional(to_utf8(value));
}

void unset_environment(const char* name) { _wputenv((to_wide(name) + L'=').c_str()); }

void* find_function(const char* /*name*/) { return nullptr; }

bool has_static_storage(const void* object) {
  MEMORY_BASIC_INFORMATION memory{};
  return VirtualQuery(object, &memory, sizeof memory) != 0 && memory.Type == MEM_IMAGE;
}

bool is_constant_memory(const void* object) {
  // Asking is a system call, so the last answer is kept for its whole region.
  thread_local MEMORY_BASIC_INFORMATION memory{};
  const auto offset =
      reinterpret_cast<std::uintptr_t>(object) - reinterpret_cast<std::uintptr_t>(memory.BaseAddress);
  if (offset >= memory.RegionSize && VirtualQuery(object, &memory, sizeof memory) == 0) return false;
  return memory.Type == MEM_IMAGE && (memory.Protect == PAGE_READONLY || memory.Protect == PAGE_EXECUTE_READ);
}

StackBounds stack_bounds() {
  ULONG_PTR low = 0;
  ULONG_PTR high = 0;
  GetCurrentThreadStackLimits(&low, &high);
  return {low, high};
}

void print_message(const std::string& text) { std::fprintf(stderr, "steplog: %s\n", text.c_str()); }

void break_into_debugger() { DebugBreak(); }

}  // namespace steplog::detail
