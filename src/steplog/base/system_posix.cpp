#include <unistd.h>

#include <cstdlib>

#include "steplog/base/system.hpp"

namespace steplog::detail {

std::uint64_t process_id() { return static_cast<std::uint64_t>(::getpid()); }

std::optional<std::string> get_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

void unset_environment(const char* name) { ::unsetenv(name); }

}  // namespace steplog::detail
