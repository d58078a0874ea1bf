#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <span>

// The library that `steplog check` preloads. It stands between a game and libc, and makes memory, clocks,
// entropy and thread timing repeat exactly, or differ in one chosen way. It can also vary files and
// variables.
//
// What it hands out depends on the step and on the calls since that step began, and on nothing earlier.
// So a restored game, or a second run in one process, gets the same values, and a game that reads a clock
// is not also taken for one with unsaved state.

#define PROBE_EXPORT extern "C" __attribute__((visibility("default")))

/// The function that the game would have called.
#define PROBE_REAL(name)                                          \
  ([] {                                                           \
    static std::atomic<void*> found;                              \
    if (found.load() == nullptr) found = dlsym(RTLD_NEXT, #name); \
    return reinterpret_cast<decltype(&::name)>(found.load());     \
  }())

namespace probe {

/// From STEPLOG_PROBE, as "fill=85,clock=1". For the numbers, 0 is the pinned condition.
struct Settings {
  bool active = false;
  std::uint64_t fill = 0;     ///< The byte in fresh memory.
  std::uint64_t shuffle = 0;  ///< Seeds where allocations land.
  std::uint64_t heap = 1;     ///< 0 leaves all allocations to the game's own allocator.
  std::uint64_t clock = 0;
  std::uint64_t cycles = 0;  ///< Makes the CPU's cycle counter one of the clocks.
  std::uint64_t entropy = 0;
  std::uint64_t threads = 0;    ///< Seeds delays.
  std::uint64_t lag = 0;        ///< 1 makes the steps wait for the other threads; 2 makes those late.
  std::uint64_t cpus = 2;       ///< How many the game is told of; 0 for the truth.
  std::uint64_t passes = 1;     ///< How often `main` is run.
  std::uint64_t real_rand = 0;  ///< Leaves the seeded generators of libc alone.
  std::uint64_t trace = 0;      ///< Reports the call sites of clocks and entropy.
  std::uint64_t uses = 0;       ///< Reports the call site of the first use of each file, folder and variable.
  std::uint64_t site = 0;       ///< Varies only the call site with this id.
  std::uint64_t libm_step = 0;  ///< Reports the call sites of libm in the step before this.
  std::uint64_t date = 0;       ///< What the clocks of variant 4 begin at, in seconds since 1970.
  std::uint64_t order = 0;      ///< 1 lists folders backwards, 2 by name, and 3 as `orders` says.
  std::uint64_t keys = 0;       ///< The order in which a script's tables give their keys.
  std::uint64_t contain = 0;    ///< Drops the game's writes to files.

  // Each of these is a variable of its own, such as STEPLOG_PROBE_FILE. None is null.
  const char* replaced_file = "";  ///< In place of this absolute path, the game gets `stand_in`.
  const char* stand_in = "";
  const char* orders = "";  ///< The file that has the orders of the player's folders.
  const char* hidden_variable = "";
  const char* request_folder = "";
};

const Settings& settings();

/// Changes when a step begins or ends, and when `main` starts again.
struct Moment {
  std::uint64_t pass;
  /// Twice the number of steps that have begun, less one inside a step.
  std::uint64_t half_steps;

  friend bool operator==(const Moment&, const Moment&) = default;
};
Moment moment();

/// Appends a line to the file that STEPLOG_PROBE_REPORT names.
void report(const char* format, ...) __attribute__((format(printf, 1, 2)));

/// Reports that the game has used a file, a folder or a variable, unless that was reported before.
void report_use(const char* kind, const char* name);
/// Whether the probe's own constructor has run, as it has before any of the game's.
bool has_begun();
/// What `getenv` would give without the probe.
char* real_variable(const char* name);

/// Which variant of a value the calling site gets: `chosen`, or 0 if only another site is to be varied.
std::uint64_t variant_here(const char* kind, const char* function, std::uint64_t chosen);
/// Reports the calling site if it is new, and returns its id. That begins with `seed`.
std::uint64_t note_site(const char* kind, const char* function, std::uint64_t seed = 0);

/// 0 for the main thread, and then in the order that they were created.
std::uint64_t thread_number();
bool has_threads();
/// Between two steps.
void let_threads_catch_up();
/// Whether the Session is at work on this thread, and not the game.
bool is_inside_steplog();

/// A system call that goes past the probe's own `syscall`.
long real_syscall(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0);
void really_sleep(std::int64_t nanoseconds);

inline constexpr std::int64_t second = 1'000'000'000;
inline std::int64_t from_timespec(const timespec& time) { return time.tv_sec * second + time.tv_nsec; }
inline timespec to_timespec(std::int64_t ns) {
  return {static_cast<time_t>(ns / second), static_cast<long>(ns % second)};
}

/// What `clock` shows to the calling site, in nanoseconds.
std::int64_t game_reads(clockid_t clock, const char* function);
/// How long it is until a deadline on one of the game's clocks.
std::int64_t time_until(clockid_t clock, const timespec& deadline);
/// Tells the pinned clocks that this thread has slept.
void advance_clock(std::int64_t nanoseconds);
/// Does the work of the futex system call, whose deadline may be on one of the game's clocks.
long futex(long address, long operation, long value, long timeout, long other_address, long other_value);
/// From now on, this thread and those that it starts read the cycle counter as a pinned clock.
void pin_cycle_counter();

/// Puts `id`, which is not 0, into a free slot. Returns false if it was there already, or if there is no
/// room.
inline bool add_if_new(std::span<std::atomic<std::uint64_t>> slots, std::uint64_t id) {
  for (std::atomic<std::uint64_t>& slot : slots) {
    std::uint64_t there = slot;
    if (there == 0 && slot.compare_exchange_strong(there, id)) return true;
    if (there == id) return false;
  }
  return false;
}

constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  std::uint64_t x = (a + 0x9e3779b97f4a7c15U) * 0xbf58476d1ce4e5b9U + b;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

}  // namespace probe
