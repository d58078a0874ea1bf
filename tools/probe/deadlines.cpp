// Waits that end at a given time. The game works out that time on a pinned clock, so it must be moved to the
// real one.

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <threads.h>

#include <cerrno>
#include <optional>

#include "probe.hpp"

namespace probe {
namespace {

// Calls `wait` with the same deadline on the real monotonic clock. If that passes, `wait` returns ETIMEDOUT,
// or returns -1 and sets errno to it.
template <class Wait>
auto wait_until(clockid_t clock, const timespec& deadline, const Wait& wait) {
  const std::int64_t length = time_until(clock, deadline);
  timespec real{};
  real_syscall(SYS_clock_gettime, CLOCK_MONOTONIC, reinterpret_cast<long>(&real));
  real = to_timespec(from_timespec(real) + length);
  const auto result = wait(real);
  if (result == ETIMEDOUT || (result == -1 && errno == ETIMEDOUT)) advance_clock(length);
  return result;
}

// A condition variable or a timer does not tell which clock it is on. But no pinned date is as early as any
// uptime.
clockid_t clock_of(const timespec& deadline) {
  return deadline.tv_sec > 500'000'000 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

// Returns nothing if the timer is not set to a time on a pinned clock.
std::optional<itimerspec> from_now(const itimerspec& wanted, bool is_absolute) {
  if (!settings().active || !is_absolute || from_timespec(wanted.it_value) == 0) return std::nullopt;
  return itimerspec{wanted.it_interval,
                    to_timespec(time_until(clock_of(wanted.it_value), wanted.it_value) + 1)};
}

int as_c11_status(int error) {
  return error == 0 ? thrd_success : error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

}  // namespace

long futex(long address, long operation, long value, long timeout, long other_address, long other_value) {
  const auto call = [&](long with, long time) {
    return real_syscall(SYS_futex, address, with, value, time, other_address, other_value);
  };
  if (timeout == 0 || (operation & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET) return call(operation, timeout);
  return wait_until((operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                    *reinterpret_cast<const timespec*>(timeout), [&](const timespec& real) {
                      return call(operation & ~FUTEX_CLOCK_REALTIME, reinterpret_cast<long>(&real));
                    });
}

}  // namespace probe

// Defines the two forms of one wait: `with_clock`, and `timed`, whose clock is implied.
#define PROBE_SPREAD(...) __VA_ARGS__
#define PROBE_WAIT(with_clock, timed, parameters, arguments, exceptions)                          \
  PROBE_EXPORT int with_clock(PROBE_SPREAD parameters, clockid_t clock, const timespec* deadline) \
      exceptions {                                                                                \
    const auto real = PROBE_REAL(with_clock);                                                     \
    if (!probe::settings().active) return real(PROBE_SPREAD arguments, clock, deadline);          \
    return probe::wait_until(clock, *deadline, [&](const timespec& at) {                          \
      return real(PROBE_SPREAD arguments, CLOCK_MONOTONIC, &at);                                  \
    });                                                                                           \
  }                                                                                               \
  PROBE_EXPORT int timed(PROBE_SPREAD parameters, const timespec* deadline) exceptions {          \
    return with_clock(PROBE_SPREAD arguments, probe::clock_of(*deadline), deadline);              \
  }

PROBE_WAIT(pthread_cond_clockwait, pthread_cond_timedwait,
           (pthread_cond_t * condition, pthread_mutex_t* mutex), (condition, mutex), )
PROBE_WAIT(sem_clockwait, sem_timedwait, (sem_t * semaphore), (semaphore), )
PROBE_WAIT(pthread_mutex_clocklock, pthread_mutex_timedlock, (pthread_mutex_t * mutex), (mutex), noexcept)
PROBE_WAIT(pthread_rwlock_clockrdlock, pthread_rwlock_timedrdlock, (pthread_rwlock_t * lock), (lock),
           noexcept)
PROBE_WAIT(pthread_rwlock_clockwrlock, pthread_rwlock_timedwrlock, (pthread_rwlock_t * lock), (lock),
           noexcept)

PROBE_EXPORT int pthread_clockjoin_np(pthread_t thread, void** result, clockid_t clock,
                                      const timespec* deadline) {
  const auto real = PROBE_REAL(pthread_clockjoin_np);
  if (!probe::settings().active || deadline == nullptr) return real(thread, result, clock, deadline);
  return probe::wait_until(clock, *deadline,
                           [&](const timespec& at) { return real(thread, result, CLOCK_MONOTONIC, &at); });
}

PROBE_EXPORT int pthread_timedjoin_np(pthread_t thread, void** result, const timespec* deadline) {
  return pthread_clockjoin_np(thread, result, CLOCK_REALTIME, deadline);
}

// In glibc, the objects of C11 are those of POSIX under other names.
PROBE_EXPORT int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* deadline) {
  return probe::as_c11_status(pthread_cond_clockwait(reinterpret_cast<pthread_cond_t*>(condition),
                                                     reinterpret_cast<pthread_mutex_t*>(mutex),
                                                     CLOCK_REALTIME, deadline));
}

PROBE_EXPORT int mtx_timedlock(mtx_t* mutex, const timespec* deadline) {
  return probe::as_c11_status(
      pthread_mutex_clocklock(reinterpret_cast<pthread_mutex_t*>(mutex), CLOCK_REALTIME, deadline));
}

PROBE_EXPORT int timerfd_settime(int timer, int flags, const itimerspec* wanted,
                                 itimerspec* before) noexcept {
  const std::optional<itimerspec> relative = probe::from_now(*wanted, (flags & TFD_TIMER_ABSTIME) != 0);
  return PROBE_REAL(timerfd_settime)(timer, relative ? 0 : flags, relative ? &*relative : wanted, before);
}

PROBE_EXPORT int timer_settime(timer_t timer, int flags, const itimerspec* wanted,
                               itimerspec* before) noexcept {
  const std::optional<itimerspec> relative = probe::from_now(*wanted, (flags & TIMER_ABSTIME) != 0);
  // Before glibc 2.36, dlsym gives the oldest of several versions, and that has another type of timer.
  static std::atomic<void*> current;
  if (current == nullptr) current = dlvsym(RTLD_NEXT, "timer_settime", "GLIBC_2.3.3");
  const auto real = current != nullptr ? reinterpret_cast<decltype(&timer_settime)>(current.load())
                                       : PROBE_REAL(timer_settime);
  return real(timer, relative ? 0 : flags, relative ? &*relative : wanted, before);
}
