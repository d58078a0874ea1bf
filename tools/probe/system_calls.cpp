// The game may ask the kernel directly for what the other files pin. The C++ library does so to wait for a
// future.

#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdarg>

#include "probe.hpp"

namespace probe {

long real_syscall(long number, long a, long b, long c, long d, long e, long f) {
  return PROBE_REAL(syscall)(number, a, b, c, d, e, f);
}

void really_sleep(std::int64_t nanoseconds) {
  const timespec length = to_timespec(nanoseconds);
  real_syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, reinterpret_cast<long>(&length));
}

}  // namespace probe

PROBE_EXPORT long syscall(long number, ...) noexcept {
  std::array<long, 6> given{};
  std::va_list rest;
  va_start(rest, number);
  for (long& argument : given) argument = va_arg(rest, long);
  va_end(rest);
  const auto [a, b, c, d, e, f] = given;
  if (probe::settings().active) {
    if (number == SYS_futex) return probe::futex(a, b, c, d, e, f);
    if (number == SYS_getrandom) return getrandom(reinterpret_cast<void*>(a), static_cast<std::size_t>(b), 0);
    if (number == SYS_clock_gettime)
      return clock_gettime(static_cast<clockid_t>(a), reinterpret_cast<timespec*>(b));
  }
  return probe::real_syscall(number, a, b, c, d, e, f);
}
