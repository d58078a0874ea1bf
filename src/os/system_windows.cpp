#include "os/system.hpp"
#include "os/windows.hpp"

// After windows.h, which it needs.
#include <shellapi.h>

#include <array>
#include <cstdio>

#include "base/text.hpp"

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

unsigned cpu_count() {
  SYSTEM_INFO system{};
  GetSystemInfo(&system);
  return system.dwNumberOfProcessors;
}

// A symbol server knows a program by the same two numbers.
std::string build_id() {
  const auto* program = reinterpret_cast<const std::uint8_t*>(GetModuleHandleW(nullptr));
  const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      program + reinterpret_cast<const IMAGE_DOS_HEADER*>(program)->e_lfanew);
  return hex(headers->FileHeader.TimeDateStamp, 8) + hex(headers->OptionalHeader.SizeOfImage, 8);
}

std::string format_time(std::time_t time, const char* format, TimeZone zone) {
  std::tm parts{};
  zone == TimeZone::utc ? gmtime_s(&parts, &time) : localtime_s(&parts, &time);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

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
