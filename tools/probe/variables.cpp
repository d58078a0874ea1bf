// The environment variables that a game reads. The probe reports them, and can hide one.

#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "probe.hpp"

namespace probe {

// The loader calls `getenv` before `dlsym` may be used.
char* real_variable(const char* name) {
  const std::size_t length = std::strlen(name);
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return nullptr;
}

}  // namespace probe

PROBE_EXPORT char* getenv(const char* name) noexcept {
  // An allocator reads its settings as it starts, and must not be called again meanwhile.
  if (!probe::has_begun() || !probe::settings().active || probe::is_inside_steplog() ||
      std::strncmp(name, "STEPLOG_", 8) == 0)
    return probe::real_variable(name);
  probe::report_use("variable", name);
  return std::strcmp(name, probe::settings().hidden_variable) != 0 ? probe::real_variable(name) : nullptr;
}
