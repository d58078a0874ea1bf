// Clocks that go by the steps. Each read moves them on a little, so that a loop that waits for them ends.

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <array>
#include <ctime>

#include "probe.hpp"

namespace probe {
namespace {

struct Pace {
  std::int64_t date;  // In the past, so that a wait with a deadline that passes unseen does not hang.
  std::int64_t uptime;
  std::int64_t per_half_step;
  std::int64_t per_read;
};

// The pinned machine; a slow and uneven one on another day; a fast one, at night in another year; one
// that stalls; and the pinned one on the player's date.
constexpr std::size_t stalling = 3;
constexpr std::size_t dated = 4;
constexpr std::array<Pace, 5> paces{
    {{1'000'036'800 * second, second, 8'333'333, 1000},
     {1'237'654'321 * second + 123'456'789, 7 * second + 654'321'987, 41'234'567, 2'345'678},
     {1'608'854'399 * second + 876'543'211, 3 * second + 111'111'111, 100'003, 173},
     {1'000'036'800 * second, second, 8'333'333, 1000},
     {0, second, 8'333'333, 1000}}};

struct ThreadTime {
  Moment since;
  std::uint64_t reads;
  std::int64_t skipped_sleep;
  std::array<std::int64_t, paces.size()> now;
};
thread_local ThreadTime thread_time;

// How far the clock moves before a read, of which there have been `reads` since the step began or ended. The
// more there are, the less it moves: a loop that polls must not see its watchdog run out long before it would
// in real time. The first hundred thousand reads take about a second at most, and the rest no longer than
// they really do.
std::uint64_t tick(std::size_t pace, std::uint64_t reads, std::uint64_t unevenness) {
  constexpr std::uint64_t reads_at_full_pace = 32;
  constexpr std::uint64_t reads_that_may_stall = 256;
  constexpr std::uint64_t stall = 60'000'000;  // It is more than any budget for a part of a frame.
  const auto pinned = static_cast<std::uint64_t>(paces[0].per_read);
  constexpr std::uint64_t reads_that_spin = 100'000;
  constexpr std::uint64_t real_length_of_read = 10;
  if (reads > reads_that_spin) return real_length_of_read + pace;
  if (pace == 0 || pace == dated) return pinned;
  if (pace == stalling) return reads <= reads_that_may_stall && unevenness % reads < 2 ? stall : pinned;
  auto mean = static_cast<std::uint64_t>(paces[pace].per_read);
  if (mean > pinned && reads > reads_at_full_pace) mean = mean * reads_at_full_pace / reads + pinned;
  return 1 + unevenness % (2 * mean);
}

// All paces are kept up, since one call site may be on another than the rest.
void catch_up_with_steps() {
  const Moment now = moment();
  if (now.pass != thread_time.since.pass) thread_time = {};
  if (now != thread_time.since) thread_time = {now, 0, 0, thread_time.now};
  for (std::size_t i = 0; i < paces.size(); ++i) {
    const std::int64_t floor =
        static_cast<std::int64_t>(now.half_steps % (1ULL << 36U)) * paces[i].per_half_step;
    if (thread_time.now[i] < floor) thread_time.now[i] = floor;
  }
}

bool is_date(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

std::int64_t time_on(clockid_t clock, std::uint64_t variant) {
  variant %= paces.size();
  const std::int64_t date =
      variant == dated ? static_cast<std::int64_t>(settings().date) * second : paces[variant].date;
  return (is_date(clock) ? date : paces[variant].uptime) + thread_time.now[variant];
}

// A loop that paces itself even on replay is waiting for nothing but the clock, which is ours. One that
// sleeps for longer than any frame is waiting for something else, such as another process.
bool can_skip_sleep(std::int64_t length) {
  if (moment().half_steps == 0 || has_threads()) return false;
  return (thread_time.skipped_sleep += length) < second / 10;
}

}  // namespace

std::int64_t game_reads(clockid_t clock, const char* function) {
  const std::uint64_t variant = variant_here("clock", function, settings().clock);
  catch_up_with_steps();
  const std::uint64_t unevenness = mix(thread_time.since.half_steps, ++thread_time.reads);
  for (std::size_t i = 0; i < paces.size(); ++i)
    thread_time.now[i] += static_cast<std::int64_t>(tick(i, thread_time.reads, unevenness));
  return time_on(clock, variant);
}

std::int64_t time_until(clockid_t clock, const timespec& deadline) {
  constexpr std::int64_t far = 3600 * second;
  catch_up_with_steps();
  const std::int64_t left =
      deadline.tv_sec > 4'000'000'000 ? far : from_timespec(deadline) - time_on(clock, settings().clock);
  return left < 0 ? 0 : left > far ? far : left;
}

void advance_clock(std::int64_t nanoseconds) {
  catch_up_with_steps();
  for (std::int64_t& time : thread_time.now) time += nanoseconds;
}

}  // namespace probe

PROBE_EXPORT int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (!probe::settings().active) return PROBE_REAL(clock_gettime)(clock, time);
  *time = probe::to_timespec(probe::game_reads(clock, "clock_gettime"));
  return 0;
}

PROBE_EXPORT int timespec_get(timespec* time, int base) noexcept {
  return clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

PROBE_EXPORT int gettimeofday(timeval* time, void* zone) noexcept {
  if (!probe::settings().active) return PROBE_REAL(gettimeofday)(time, zone);
  const timespec now = probe::to_timespec(probe::game_reads(CLOCK_REALTIME, "gettimeofday"));
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

PROBE_EXPORT time_t time(time_t* into) noexcept {
  if (!probe::settings().active) return PROBE_REAL(time)(into);
  const time_t now = probe::to_timespec(probe::game_reads(CLOCK_REALTIME, "time")).tv_sec;
  if (into != nullptr) *into = now;
  return now;
}

PROBE_EXPORT clock_t clock() noexcept {
  if (!probe::settings().active) return PROBE_REAL(clock)();
  return static_cast<clock_t>(probe::game_reads(CLOCK_PROCESS_CPUTIME_ID, "clock") /
                              (probe::second / CLOCKS_PER_SEC));
}

PROBE_EXPORT int getrusage(int who, rusage* usage) noexcept {
  const int result = PROBE_REAL(getrusage)(static_cast<__rusage_who_t>(who), usage);
  if (result != 0 || !probe::settings().active) return result;
  const timespec used = probe::to_timespec(probe::game_reads(CLOCK_PROCESS_CPUTIME_ID, "getrusage"));
  *usage = {};
  usage->ru_utime = {used.tv_sec, used.tv_nsec / 1000};
  return 0;
}

PROBE_EXPORT clock_t times(tms* used) noexcept {
  if (!probe::settings().active) return PROBE_REAL(times)(used);
  const auto ticks = static_cast<clock_t>(probe::game_reads(CLOCK_MONOTONIC, "times") /
                                          (probe::second / sysconf(_SC_CLK_TCK)));
  if (used != nullptr) *used = {ticks, 0, 0, 0};
  return ticks;
}

PROBE_EXPORT int clock_nanosleep(clockid_t clock, int flags, const timespec* until, timespec* left) {
  if (!probe::settings().active) return PROBE_REAL(clock_nanosleep)(clock, flags, until, left);
  const std::int64_t length =
      (flags & TIMER_ABSTIME) != 0 ? probe::time_until(clock, *until) : probe::from_timespec(*until);
  probe::advance_clock(length);
  if (probe::can_skip_sleep(length)) return 0;
  const timespec relative = probe::to_timespec(length);
  return PROBE_REAL(clock_nanosleep)(CLOCK_MONOTONIC, 0, &relative, left);
}

PROBE_EXPORT int nanosleep(const timespec* length, timespec* left) {
  if (!probe::settings().active) return PROBE_REAL(nanosleep)(length, left);
  probe::advance_clock(probe::from_timespec(*length));
  return probe::can_skip_sleep(probe::from_timespec(*length)) ? 0 : PROBE_REAL(nanosleep)(length, left);
}

PROBE_EXPORT int usleep(useconds_t microseconds) {
  const timespec length = probe::to_timespec(std::int64_t{microseconds} * 1000);
  return nanosleep(&length, nullptr);
}
