#include "cli/machine/call_policy.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <climits>

namespace steplog::cli {
namespace {

constexpr CallVerdict allowed{};
constexpr CallVerdict pretend(std::int64_t result) { return {.pretended = result}; }

// Reading a pipe or a socket takes the data from someone else, and even opening a device may do something.
bool is_ordinary_file(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

std::string file_of(const Tracee& copy, std::uint64_t descriptor) {
  const auto number = static_cast<int>(descriptor);
  return number == AT_FDCWD ? fmt::format("/proc/{}/cwd", copy.id())
                            : fmt::format("/proc/{}/fd/{}", copy.id(), number);
}

CallVerdict judge_open(const Tracee& copy, std::uint64_t folder, std::uint64_t name, std::uint64_t flags) {
  constexpr std::uint64_t harmless = O_CLOEXEC | O_DIRECTORY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | 0100000;
  std::string path;
  for (char letter = 0; path.size() < PATH_MAX && copy.read(name + path.size(), &letter, 1) && letter != 0;)
    path += letter;
  if (!path.starts_with('/')) path = file_of(copy, folder) + '/' + path;
  if ((flags & ~harmless & UINT_MAX) != 0) {
    const bool reads_too = (flags & (O_ACCMODE | O_TRUNC)) == O_RDWR && is_ordinary_file(path);
    return {.opened_instead = std::array{folder, reads_too ? name : 0}};
  }
  if (is_ordinary_file(path)) return allowed;
  std::error_code unknown;
  return pretend(std::filesystem::exists(path, unknown) ? -EACCES : -ENOENT);
}

CallVerdict judge_read(const Tracee& copy, std::uint64_t descriptor) {
  std::error_code unknown;
  if (std::filesystem::read_symlink(file_of(copy, descriptor), unknown) == "/dev/null") return pretend(0);
  if (!is_ordinary_file(file_of(copy, descriptor))) return pretend(-EAGAIN);
  return {.moved_file = static_cast<int>(descriptor)};
}

CallVerdict judge_futex(const Tracee& copy, const user_regs_struct& call) {
  const std::uint64_t operation = call.rsi & 0x7fU;
  if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) return pretend(0);
  if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) return {Fate::needs_threads};
  if (copy.number_at(call.rdi, 4) != (call.rdx & UINT_MAX)) return pretend(-EAGAIN);
  const bool has_timeout = call.r10 != 0;
  return has_timeout ? CallVerdict{.pretended = -ETIMEDOUT, .is_wait = true}
                     : CallVerdict{Fate::needs_threads};
}

CallVerdict judge_clone(std::uint64_t flags) {
  return {(flags & CLONE_THREAD) != 0 ? Fate::needs_threads : Fate::forbidden_call};
}

std::int64_t total_size_of_parts(const Tracee& copy, std::uint64_t parts, std::uint64_t count) {
  std::uint64_t total = 0;
  for (std::uint64_t i = 0; i < std::min<std::uint64_t>(count, IOV_MAX); ++i)
    total += copy.number_at(parts + 16 * i + 8).value_or(0);
  return static_cast<std::int64_t>(total);
}

}  // namespace

CallVerdict judge_call(const Tracee& copy, const user_regs_struct& call, const std::vector<Region>& shared) {
  const bool touches_shared = std::any_of(shared.begin(), shared.end(), [&call](const Region& region) {
    return region.overlaps({call.rdi, call.rsi});
  });
  switch (call.orig_rax) {
    case SYS_brk:
    case SYS_munmap:
    case SYS_close:
    case SYS_stat:
    case SYS_lstat:
    case SYS_fstat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_access:
    case SYS_faccessat:
    case SYS_readlink:
    case SYS_readlinkat:
    case SYS_getcwd:
    case SYS_clock_gettime:
    case SYS_clock_getres:
    case SYS_gettimeofday:
    case SYS_time:
    case SYS_times:
    case SYS_getrusage:
    case SYS_getrandom:
    case SYS_getpid:
    case SYS_getppid:
    case SYS_gettid:
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:
    case SYS_getcpu:
    case SYS_uname:
    case SYS_sysinfo:
    case SYS_sched_getaffinity:
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_rt_sigreturn: return allowed;
    case SYS_prlimit64: return call.rdx == 0 ? allowed : pretend(-EPERM);
    case SYS_mmap: return (call.r10 & MAP_SHARED) == 0 ? allowed : pretend(-EACCES);
    case SYS_mremap:
    case SYS_mprotect: return touches_shared ? pretend(-EACCES) : allowed;
    case SYS_madvise: return call.rdx == MADV_DONTNEED ? allowed : pretend(0);
    case SYS_open: return judge_open(copy, static_cast<std::uint64_t>(AT_FDCWD), call.rdi, call.rsi);
    case SYS_openat: return judge_open(copy, call.rdi, call.rsi, call.rdx);
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_getdents64:
    case SYS_lseek: return judge_read(copy, call.rdi);
    case SYS_fcntl:
      return call.rsi == F_GETFL || call.rsi == F_GETFD || call.rsi == F_SETFD ? allowed : pretend(0);
    case SYS_write:
    case SYS_pwrite64:
    case SYS_sendto: return pretend(static_cast<std::int64_t>(call.rdx));
    case SYS_writev: return pretend(total_size_of_parts(copy, call.rsi, call.rdx));
    case SYS_unlink:
    case SYS_unlinkat:
    case SYS_rename:
    case SYS_renameat:
    case SYS_mkdir:
    case SYS_ftruncate:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_msync: return pretend(0);
    case SYS_futex: return judge_futex(copy, call);
    case SYS_sched_yield:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_poll:
    case SYS_ppoll: return {.pretended = 0, .is_wait = true};
    case SYS_clone: return judge_clone(call.rdi);
    case SYS_clone3: return judge_clone(copy.number_at(call.rdi).value_or(0));
    case SYS_fork:
    case SYS_vfork:
    case SYS_execve: return {Fate::forbidden_call};
    case SYS_exit:
    case SYS_exit_group: return {Fate::quit};
    case SYS_tgkill: return {Fate::crashed};  // This is how `abort` raises its signal.
    default: return pretend(-EPERM);
  }
}

}  // namespace steplog::cli
