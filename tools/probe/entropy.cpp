// Randomness that comes from outside the game's state. That includes `rand` after a fixed `srand`: any
// library may draw from it, no snapshot holds it, and each libc has its own.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "probe.hpp"

namespace probe {
namespace {

std::uint64_t draw(const char* function) {
  static thread_local Moment since;
  static thread_local std::uint64_t draws;
  const Moment now = moment();
  if (now != since) draws = 0;
  since = now;
  const std::uint64_t variant = variant_here("entropy", function, settings().entropy);
  return mix(mix(variant, thread_number()), mix(now.half_steps, ++draws));
}

void draw_bytes(const char* function, void* into, std::size_t size) {
  const std::uint64_t seed = draw(function);
  for (std::size_t i = 0; i < size; ++i)
    static_cast<std::uint8_t*>(into)[i] = static_cast<std::uint8_t>(mix(seed, i));
}

bool pins_rand() { return settings().active && settings().real_rand == 0; }

bool is_random_device(const char* path) {
  return settings().active &&
         (std::strcmp(path, "/dev/urandom") == 0 || std::strcmp(path, "/dev/random") == 0);
}

// A file to read in its place.
int open_random_bytes() {
  constexpr std::size_t size = 65536;
  const int file = memfd_create("random", MFD_CLOEXEC);
  void* bytes =
      ftruncate(file, size) == 0 ? mmap(nullptr, size, PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (bytes == MAP_FAILED) return -1;
  draw_bytes("/dev/urandom", bytes, size);
  munmap(bytes, size);
  return file;
}

}  // namespace
}  // namespace probe

PROBE_EXPORT int rand() noexcept {
  return probe::pins_rand() ? static_cast<int>(probe::draw("rand") >> 33U) : PROBE_REAL(rand)();
}

PROBE_EXPORT long random() noexcept {
  return probe::pins_rand() ? static_cast<long>(probe::draw("random") >> 33U) : PROBE_REAL(random)();
}

PROBE_EXPORT long lrand48() noexcept {
  return probe::pins_rand() ? static_cast<long>(probe::draw("lrand48") >> 33U) : PROBE_REAL(lrand48)();
}

PROBE_EXPORT double drand48() noexcept {
  return probe::pins_rand() ? static_cast<double>(probe::draw("drand48") >> 16U) * 0x1p-48
                            : PROBE_REAL(drand48)();
}

PROBE_EXPORT ssize_t getrandom(void* into, std::size_t size, unsigned flags) {
  if (!probe::settings().active) return PROBE_REAL(getrandom)(into, size, flags);
  probe::draw_bytes("getrandom", into, size);
  return static_cast<ssize_t>(size);
}

PROBE_EXPORT int getentropy(void* into, std::size_t size) { return getrandom(into, size, 0) < 0 ? -1 : 0; }

// std::random_device in libstdc++ and in libc++, which may ask the CPU and not the system.
#define PROBE_RANDOM_DEVICE(symbol)                                                            \
  PROBE_EXPORT unsigned symbol(void* device) {                                                 \
    return probe::settings().active ? static_cast<unsigned>(probe::draw("std::random_device")) \
                                    : PROBE_REAL(symbol)(device);                              \
  }
PROBE_RANDOM_DEVICE(_ZNSt13random_device9_M_getvalEv)
PROBE_RANDOM_DEVICE(_ZNSt3__113random_deviceclEv)

#define PROBE_OPEN(open_name, fopen_name)                                             \
  PROBE_EXPORT int open_name(const char* path, int flags, ...) {                      \
    std::va_list rest;                                                                \
    va_start(rest, flags);                                                            \
    const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; \
    const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                          \
    va_end(rest);                                                                     \
    return probe::is_random_device(path) ? probe::open_random_bytes()                 \
                                         : PROBE_REAL(open_name)(path, flags, mode);  \
  }                                                                                   \
  PROBE_EXPORT std::FILE* fopen_name(const char* path, const char* mode) {            \
    return probe::is_random_device(path) ? fdopen(probe::open_random_bytes(), "r")    \
                                         : PROBE_REAL(fopen_name)(path, mode);        \
  }
PROBE_OPEN(open, fopen)
PROBE_OPEN(open64, fopen64)
