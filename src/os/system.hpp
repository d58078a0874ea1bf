#pragma once

#include <cstdint>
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

/// The rounding mode and the treatment of denormals on this thread, as a number that is cheap to read.
/// It is 0 for the default mode.
std::uint32_t float_mode();
/// "nearest", "toward zero, flush to zero".
std::string describe_float_mode(std::uint32_t mode);

/// A function that some loaded library exports, or null.
void* find_function(const char* name);
bool has_static_storage(const void* object);
/// Stops in the debugger that this process runs under.
void break_into_debugger();

/// The version of this library, such as "1.0.0".
const char* library_version();

}  // namespace steplog::detail
