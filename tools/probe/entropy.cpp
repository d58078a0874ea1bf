// Randomness that comes from outside the game's state. That includes `rand` after a fixed `srand`: any
// library may draw from it, no snapshot holds it, and each libc has its own.

#include <sys/random.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "files.hpp"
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

// It is told by its numbers, so it does not matter how or by which name it was opened.
bool is_random_device(int file) {
  struct stat status {};
  return settings().active && fstat(file, &status) == 0 && S_ISCHR(status.st_mode) &&
         (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9));
}

// A stream reads by a call inside libc, so one for the device is replaced by one that calls `read`.
std::FILE* pinned_stream(std::FILE* opened) {
  if (opened == nullptr || !is_random_device(fileno(opened))) return opened;
  const cookie_io_functions_t functions{
      [](void* real, char* into, std::size_t size) {
        return read(fileno(static_cast<std::FILE*>(real)), into, size);
      },
      nullptr, nullptr, [](void* real) { return std::fclose(static_cast<std::FILE*>(real)); }};
  std::FILE* stream = fopencookie(opened, "r", functions);
  if (stream != nullptr) stream->_fileno = fileno(opened);  // std::ifstream reads from this directly.
  return stream;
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

PROBE_EXPORT long mrand48() noexcept {
  return probe::pins_rand() ? static_cast<std::int32_t>(probe::draw("mrand48") >> 32U)
                            : PROBE_REAL(mrand48)();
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

PROBE_EXPORT std::uint32_t arc4random() noexcept {
  return probe::settings().active ? static_cast<std::uint32_t>(probe::draw("arc4random"))
                                  : PROBE_REAL(arc4random)();
}

PROBE_EXPORT std::uint32_t arc4random_uniform(std::uint32_t bound) noexcept {
  if (!probe::settings().active) return PROBE_REAL(arc4random_uniform)(bound);
  return bound == 0 ? 0 : static_cast<std::uint32_t>(probe::draw("arc4random_uniform") % bound);
}

PROBE_EXPORT void arc4random_buf(void* into, std::size_t size) noexcept {
  probe::settings().active ? probe::draw_bytes("arc4random_buf", into, size)
                           : PROBE_REAL(arc4random_buf)(into, size);
}

PROBE_EXPORT ssize_t read(int file, void* into, std::size_t size) {
  if (!probe::is_random_device(file)) return PROBE_REAL(read)(file, into, size);
  probe::draw_bytes("/dev/urandom", into, size);
  return static_cast<ssize_t>(size);
}

// What `read` becomes under _FORTIFY_SOURCE.
PROBE_EXPORT ssize_t __read_chk(int file, void* into, std::size_t size, std::size_t room) {
  if (size > room) std::abort();
  return read(file, into, size);
}

PROBE_EXPORT std::FILE* fopen(const char* path, const char* mode) {
  return probe::pinned_stream(PROBE_REAL(fopen)(probe::routed_stream(path, mode), mode));
}

PROBE_EXPORT std::FILE* fopen64(const char* path, const char* mode) {
  return probe::pinned_stream(PROBE_REAL(fopen64)(probe::routed_stream(path, mode), mode));
}
