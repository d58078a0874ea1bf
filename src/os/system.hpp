#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <vector>

// What the process knows of its surroundings.
namespace steplog::detail {

std::uint64_t process_id();

/// In UTF-8, and without the program's name.
std::vector<std::string> program_arguments(int argc, char** argv);

/// In UTF-8. An empty variable counts as unset.
std::optional<std::string> get_environment(const char* name);
void unset_environment(const char* name);

/// How many CPUs this process may run on.
unsigned cpu_count();
/// What tells this program's file from other builds of it, in hexadecimal. It is empty if the linker has left
/// no such mark, or if the system is neither Linux nor Windows.
std::string build_id();

enum class TimeZone { utc, local };
/// Does what `strftime` does, without the buffer that `localtime` shares with the game.
std::string format_time(std::time_t time, const char* format, TimeZone zone);

/// The rounding mode and the treatment of denormals on this thread, as a number that is cheap to read.
/// It is 0 for the default mode.
std::uint32_t float_mode();
/// "nearest", "toward zero, flush to zero".
std::string describe_float_mode(std::uint32_t mode);

/// A function that some loaded library exports, or null.
void* find_function(const char* name);
bool has_static_storage(const void* object);
/// Whether `object` lies in memory that the program cannot write, as a string literal does. It may be false
/// for a library that was loaded after the first call, and on some systems it is never true.
bool is_constant_memory(const void* object);
/// Where the stack of the calling thread begins and ends. Both are 0 if that is not known.
struct StackBounds {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
};
StackBounds stack_bounds();
/// How far down the caller's stack may grow and still leave room to throw an exception.
std::uintptr_t lowest_safe_stack_address();

/// Prints "steplog: ", `text` and a newline to standard error. If nothing reads that any more, the game goes
/// on.
void print_message(const std::string& text);

/// Stops in the debugger that this process runs under.
void break_into_debugger();

/// The version of this library, such as "2.0.0".
const char* library_version();

}  // namespace steplog::detail
