#include "files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "probe.hpp"

namespace probe {
namespace {

bool starts_with(const char* text, const char* prefix) {
  return std::strncmp(text, prefix, std::strlen(prefix)) == 0;
}

// A game that finds a file missing or odd may well write a new one over it.
bool drops_writes_to(const char* path) {
  return settings().contain != 0 && !is_inside_steplog() && path != nullptr &&
         !starts_with(path, settings().request_folder) && !starts_with(path, "/dev/");
}

template <class Open>
int open_routed(int folder, const char* path, int flags, const Open& open) {
  if ((flags & (O_ACCMODE | O_TRUNC)) == O_RDWR) routed(folder, path, false);
  const char* used = routed(folder, path, (flags & O_ACCMODE) != O_RDONLY);
  return open(used, used != path ? flags & ~O_EXCL : flags);
}

mode_t mode_among(int flags, std::va_list rest) {
  return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
}

}  // namespace

bool make_absolute(int folder, const char* path, PathText& into) {
  long used = 0;
  if (*path != '/' && folder == AT_FDCWD) {
    used = real_syscall(SYS_getcwd, reinterpret_cast<long>(into.data()), PATH_MAX) - 1;
  } else if (*path != '/') {
    std::array<char, 32> link{};
    std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", folder);
    used = ::readlink(link.data(), into.data(), into.size() - 1);
  }
  if (used < 0) return false;
  char* end = into.data() + (used == 1 ? 0 : used);
  for (std::size_t length = 0; *path != '\0'; path += length + (path[length] == '/' ? 1 : 0)) {
    length = std::strcspn(path, "/");
    if (length == 2 && starts_with(path, "..")) {
      while (end != into.data() && *--end != '/') {
      }
    } else if (length > 1 || (length == 1 && *path != '.')) {
      if (end + length + 2 > into.data() + into.size()) return false;
      *end++ = '/';
      end = static_cast<char*>(mempcpy(end, path, length));
    }
  }
  *end = '\0';
  return true;
}

const char* routed(int folder, const char* path, bool writes) {
  if (!settings().active || is_inside_steplog() || path == nullptr || *path == '\0') return path;
  const int error = errno;
  PathText absolute;
  const bool is_known = make_absolute(folder, path, absolute);
  if (is_known && !starts_with(absolute.data(), settings().request_folder))
    report_use(writes ? "written" : "file", absolute.data());
  errno = error;
  if (writes) return drops_writes_to(path) ? "/dev/null" : path;
  return is_known && std::strcmp(absolute.data(), settings().replaced_file) == 0 ? settings().stand_in : path;
}

const char* routed_stream(const char* path, const char* mode) {
  if (std::strchr(mode, '+') != nullptr && *mode != 'w') routed(AT_FDCWD, path, false);
  return routed(AT_FDCWD, path, std::strpbrk(mode, "wa+") != nullptr);
}

bool is_hidden(const char* path) {
  return std::strcmp(path, settings().replaced_file) == 0 &&
         real_syscall(SYS_faccessat, AT_FDCWD, reinterpret_cast<long>(settings().stand_in), F_OK) != 0;
}

}  // namespace probe

#define PROBE_OPEN(name, name_at, checked, checked_at, create)                               \
  PROBE_EXPORT int name_at(int folder, const char* path, int flags, ...) {                   \
    std::va_list rest;                                                                       \
    va_start(rest, flags);                                                                   \
    const mode_t mode = probe::mode_among(flags, rest);                                      \
    va_end(rest);                                                                            \
    return probe::open_routed(folder, path, flags, [&](const char* used, int used_flags) {   \
      return PROBE_REAL(name_at)(folder, used, used_flags, mode);                            \
    });                                                                                      \
  }                                                                                          \
  PROBE_EXPORT int name(const char* path, int flags, ...) {                                  \
    std::va_list rest;                                                                       \
    va_start(rest, flags);                                                                   \
    const mode_t mode = probe::mode_among(flags, rest);                                      \
    va_end(rest);                                                                            \
    return probe::open_routed(AT_FDCWD, path, flags, [&](const char* used, int used_flags) { \
      return PROBE_REAL(name)(used, used_flags, mode);                                       \
    });                                                                                      \
  }                                                                                          \
  PROBE_EXPORT int checked(const char* path, int flags) { return name(path, flags); }        \
  PROBE_EXPORT int checked_at(int folder, const char* path, int flags) {                     \
    return name_at(folder, path, flags);                                                     \
  }                                                                                          \
  PROBE_EXPORT int create(const char* path, mode_t mode) {                                   \
    return name(path, O_WRONLY | O_CREAT | O_TRUNC, mode);                                   \
  }
// The two that end in _2 are what `open` becomes under _FORTIFY_SOURCE.
PROBE_OPEN(open, openat, __open_2, __openat_2, creat)
PROBE_OPEN(open64, openat64, __open64_2, __openat64_2, creat64)

PROBE_EXPORT int access(const char* path, int how) noexcept {
  return PROBE_REAL(access)(probe::routed(AT_FDCWD, path, false), how);
}

PROBE_EXPORT int faccessat(int folder, const char* path, int how, int flags) noexcept {
  return PROBE_REAL(faccessat)(folder, probe::routed(folder, path, false), how, flags);
}

PROBE_EXPORT std::FILE* freopen(const char* path, const char* mode, std::FILE* stream) {
  return PROBE_REAL(freopen)(probe::routed_stream(path, mode), mode, stream);
}

// Before this version, these were inline functions.
#if __GLIBC_PREREQ(2, 33)
#define PROBE_STAT(name, Status)                                            \
  PROBE_EXPORT int name(const char* path, struct Status* status) noexcept { \
    return PROBE_REAL(name)(probe::routed(AT_FDCWD, path, false), status);  \
  }
#define PROBE_STAT_AT(name, Status)                                                                \
  PROBE_EXPORT int name(int folder, const char* path, struct Status* status, int flags) noexcept { \
    return PROBE_REAL(name)(folder, probe::routed(folder, path, false), status, flags);            \
  }
PROBE_STAT_AT(fstatat, stat)
PROBE_STAT_AT(fstatat64, stat64)
PROBE_STAT(stat, stat)
PROBE_STAT(lstat, stat)
PROBE_STAT(stat64, stat64)
PROBE_STAT(lstat64, stat64)

PROBE_EXPORT int statx(int folder, const char* path, int flags, unsigned mask,
                       struct statx* status) noexcept {
  return PROBE_REAL(statx)(folder, probe::routed(folder, path, false), flags, mask, status);
}
#endif

PROBE_EXPORT int rename(const char* from, const char* to) noexcept {
  return probe::drops_writes_to(to) ? 0 : PROBE_REAL(rename)(from, to);
}

PROBE_EXPORT int renameat(int from_folder, const char* from, int to_folder, const char* to) noexcept {
  return probe::drops_writes_to(to) ? 0 : PROBE_REAL(renameat)(from_folder, from, to_folder, to);
}

PROBE_EXPORT int remove(const char* path) noexcept {
  return probe::drops_writes_to(path) ? 0 : PROBE_REAL(remove)(path);
}

PROBE_EXPORT int unlink(const char* path) noexcept {
  return probe::drops_writes_to(path) ? 0 : PROBE_REAL(unlink)(path);
}

PROBE_EXPORT int unlinkat(int folder, const char* path, int flags) noexcept {
  return probe::drops_writes_to(path) ? 0 : PROBE_REAL(unlinkat)(folder, path, flags);
}
