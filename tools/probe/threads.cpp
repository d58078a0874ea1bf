// How many CPUs a game thinks that it has, and when its threads get to run.

#include <pthread.h>
#include <sched.h>
#include <sys/sysinfo.h>
#include <threads.h>
#include <unistd.h>

#include "probe.hpp"

namespace probe {
namespace {

std::atomic<std::uint64_t> threads_created;
thread_local std::uint64_t own_number;

template <class Result>
struct ThreadStart {
  Result (*function)(void*);
  void* argument;
  std::uint64_t number;
  std::atomic<bool> taken;
};

// A replay runs far faster than play, where a job has a whole frame to finish in.
std::atomic<int> steps_to_slow;
void lose_a_frame() {
  static std::atomic<int> frames_left = 100;
  const int frame = frames_left--;
  if (frame > 0)
    really_sleep(
        static_cast<std::int64_t>(8'000'000 + mix(0, static_cast<std::uint64_t>(frame)) % 16'000'000));
}

void note_worker_activity() {
  if (own_number == 0) return;
  if (settings().lag == 1) steps_to_slow = 6;
  if (settings().lag == 2) lose_a_frame();
}

// Sleeping is what reorders threads, and a long run cannot afford it for ever.
void maybe_delay(std::uint64_t one_in) {
  constexpr std::uint64_t max_sleeps = 4000;
  static std::atomic<std::uint64_t> chances;
  static std::atomic<std::uint64_t> sleeps;
  if (settings().threads == 0 || threads_created == 0) return;
  const std::uint64_t luck = mix(settings().threads, chances++);
  if (luck % one_in != 0) return;
  // The first are long enough to outlast starting another thread on a busy machine.
  constexpr std::uint64_t long_sleeps = 60;
  if (const std::uint64_t count = sleeps++; count < max_sleeps || (luck >> 8U) % 64 == 0) {
    really_sleep(static_cast<std::int64_t>((luck >> 32U) % (count < long_sleeps ? 6'000'000 : 200'000)));
  } else {
    ::sched_yield();
  }
}

template <class Result>
Result start_thread(void* given) {
  auto& start = *static_cast<ThreadStart<Result>*>(given);
  const auto function = start.function;
  void* const argument = start.argument;
  own_number = start.number;
  steps_to_slow = settings().lag == 1 ? 6 : 0;
  start.taken = true;
  note_worker_activity();
  maybe_delay(2);
  return function(argument);
}

// Numbered within the step, so that a restored game's threads get the same numbers.
std::uint64_t next_thread_number() {
  static thread_local Moment since;
  static thread_local std::uint64_t created;
  if (moment() != since) created = 0;
  since = moment();
  return mix(own_number, ++created);
}

// `create` is given the function and the argument that take the place of the game's, and returns 0 if it has
// started the thread.
template <class Result, class Create>
int create_thread(Result (*function)(void*), void* argument, const Create& create) {
  if (!settings().active) return create(function, argument);
  if (threads_created++ == 0) report("threads\n");
  ThreadStart<Result> start{function, argument, next_thread_number(), false};
  const int result = create(start_thread<Result>, &start);
  // On one CPU, the new thread thus runs first, and until it waits: an order that repeats.
  while (result == 0 && !start.taken) sched_yield();
  maybe_delay(8);
  return result;
}

bool hides_cpus() { return settings().active && settings().cpus != 0 && !is_inside_steplog(); }

}  // namespace

std::uint64_t thread_number() { return own_number; }
bool has_threads() { return threads_created != 0; }

void let_threads_catch_up() {
  if (steps_to_slow > 0 && steps_to_slow-- > 0) lose_a_frame();
}

}  // namespace probe

PROBE_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                                void* argument) noexcept {
  return probe::create_thread(function, argument, [&](auto start, void* given) {
    return PROBE_REAL(pthread_create)(thread, attributes, start, given);
  });
}

PROBE_EXPORT int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  return probe::create_thread(function, argument, [&](auto start, void* given) {
    return PROBE_REAL(thrd_create)(thread, start, given);
  });
}

PROBE_EXPORT int mtx_lock(mtx_t* mutex) {
  probe::note_worker_activity();
  probe::maybe_delay(6);
  return PROBE_REAL(mtx_lock)(mutex);
}

PROBE_EXPORT int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  probe::note_worker_activity();
  probe::maybe_delay(6);
  return PROBE_REAL(pthread_mutex_lock)(mutex);
}

PROBE_EXPORT int get_nprocs() noexcept {
  static std::atomic<bool> is_reported;
  if (!probe::hides_cpus()) return PROBE_REAL(get_nprocs)();
  if (!is_reported.exchange(true)) probe::report("cpus\n");
  return static_cast<int>(probe::settings().cpus);
}

PROBE_EXPORT int sched_getaffinity(pid_t process, std::size_t size, cpu_set_t* cpus) noexcept {
  const int result = PROBE_REAL(sched_getaffinity)(process, size, cpus);
  // An allocator asks as it starts, which says nothing of the game.
  if (result != 0 || !probe::has_begun() || !probe::hides_cpus()) return result;
  const int wanted = get_nprocs();
  for (std::size_t cpu = 0; cpu < 8 * size && CPU_COUNT_S(size, cpus) < wanted; ++cpu)
    CPU_SET_S(cpu, size, cpus);
  for (std::size_t cpu = 8 * size; CPU_COUNT_S(size, cpus) > wanted;) CPU_CLR_S(--cpu, size, cpus);
  return 0;
}

PROBE_EXPORT long sysconf(int name) noexcept {
  const bool asks_cpus = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return asks_cpus && probe::hides_cpus() ? get_nprocs() : PROBE_REAL(sysconf)(name);
}
