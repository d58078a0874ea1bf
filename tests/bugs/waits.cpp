// Games that wait for threads, programs or time. In the clean ones, no watchdog runs out in a plain run.

#include <fcntl.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <future>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#include "bugs/game.hpp"

namespace {

using namespace std::chrono_literals;

// Another thread calls `finish_job` a moment after `wait` has begun.
template <class Finish, class Wait>
bool wait_for_job(const Finish& finish_job, const Wait& wait) {
  const std::jthread worker([&] {
    std::this_thread::sleep_for(4ms);
    finish_job();
  });
  return wait();
}

// Another thread holds the mutex for a moment.
template <class Mutex, class Lock>
bool wait_for_lock(const Lock& lock) {
  Mutex mutex;
  std::binary_semaphore is_held(0);
  const std::jthread holder([&] {
    const std::lock_guard held(mutex);
    is_held.release();
    std::this_thread::sleep_for(4ms);
  });
  is_held.acquire();
  return lock(mutex).owns_lock();
}

bool wait_for_condition() {
  std::mutex mutex;
  std::condition_variable changed;
  bool is_done = false;
  const auto finish = [&] {
    const std::lock_guard lock(mutex);
    is_done = true;
    changed.notify_one();
  };
  return wait_for_job(finish, [&] {
    std::unique_lock lock(mutex);
    return changed.wait_until(lock, std::chrono::system_clock::now() + 20s, [&] { return is_done; });
  });
}

bool wait_for_posix_semaphore() {
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  const timespec deadline{std::time(nullptr) + 20, 0};
  return wait_for_job([&] { sem_post(&semaphore); },
                      [&] { return sem_timedwait(&semaphore, &deadline) == 0; });
}

bool wait_for_future() {
  std::promise<void> job;
  return wait_for_job([&] { job.set_value(); },
                      [&] { return job.get_future().wait_for(20s) == std::future_status::ready; });
}

bool wait_in_a_loop() {
  std::atomic<bool> is_done = false;
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  const auto poll = [&] {
    while (!is_done && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    return is_done.load();
  };
  return wait_for_job([&] { is_done = true; }, poll);
}

bool wait_for_mutex() {
  return wait_for_lock<std::timed_mutex>([](auto& mutex) { return std::unique_lock(mutex, 20s); });
}

bool wait_for_shared_mutex() {
  return wait_for_lock<std::shared_timed_mutex>(
      [](auto& mutex) { return std::shared_lock(mutex, std::chrono::system_clock::now() + 20s); });
}

bool wait_for_program() {
  std::array<std::string, 2> words{"sleep", "0.02"};
  const std::array<char*, 3> arguments{words[0].data(), words[1].data(), nullptr};
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, "sleep", nullptr, nullptr, arguments.data(), environ) != 0) return false;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (waitpid(child, &status, WNOHANG) == 0 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(1ms);
  return status == 0 && std::system("true") == 0;
}

// It spins for far longer than a frame, and so reads the clock millions of times.
bool wait_long_in_a_loop() {
  const auto deadline = std::chrono::steady_clock::now() + 3s;
  for (int read = 0; read < 4'000'000; ++read) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

// The timer would kill the game.
bool wait_under_timer() {
  timer_t timer{};
  itimerspec deadline{};
  timer_create(CLOCK_MONOTONIC, nullptr, &timer);
  clock_gettime(CLOCK_MONOTONIC, &deadline.it_value);
  deadline.it_value.tv_sec += 20;
  timer_settime(timer, TIMER_ABSTIME, &deadline, nullptr);
  const bool is_done = wait_for_future();
  return timer_delete(timer) == 0 && is_done;
}

// A profiler reads the clock in every scope.
bool wait_while_profiling() {
  for (int scope = 0; scope < 30'000; ++scope) std::ignore = std::chrono::steady_clock::now();
  return wait_for_future();
}

struct Counting : SmallGame {
  using SmallGame::SmallGame;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(jobs_done));
  }
  std::int32_t jobs_done = 0;
};

struct TimedWaits : Counting {
  using Counting::Counting;

  void update(const Step& step, const Pad& /*pad*/) {
    constexpr std::array waits{wait_long_in_a_loop,  wait_for_program,   wait_under_timer,
                               wait_while_profiling, wait_for_condition, wait_for_posix_semaphore,
                               wait_for_future,      wait_in_a_loop,     wait_for_mutex,
                               wait_for_shared_mutex};
    jobs_done += step.index >= waits.size() || waits.at(step.index)() ? 1 : 0;
  }
};
ADD_GAME(clean_waits, TimedWaits);

// Static for the radio is read from the system, and never enters the state.
struct RadioNoise : Counting {
  using Counting::Counting;

  void update(const Step& /*step*/, const Pad& /*pad*/) {
    static const int device = open("/dev/urandom", O_RDONLY);
    std::array<char, 2048> noise{};
    jobs_done += read(device, noise.data(), noise.size()) == std::ssize(noise) ? 1 : 0;
  }
};
ADD_GAME(clean_noise, RadioNoise);

// A job is left out if the work before it has taken a whole frame, which it never does on this machine.
struct FrameBudget : Counting {
  using Counting::Counting;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index < 20) return;
    const auto began = std::chrono::steady_clock::now();
    jobs_done += std::chrono::steady_clock::now() - began < 33ms ? 1 : 0;
  }
};
ADD_GAME(frame_budget, FrameBudget);

// Its threads are those of C11, and their results are combined in the order in which they finish.
struct JobsInC : Counting {
  using Counting::Counting;

  struct Job {
    JobsInC* game;
    mtx_t* lock;
    std::int32_t result;
  };
  static int run_job(void* given) {
    const Job& job = *static_cast<Job*>(given);
    mtx_lock(job.lock);
    job.game->jobs_done = (job.game->jobs_done * 7 + job.result) % 100'003;
    return mtx_unlock(job.lock);
  }
  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index % 10 != 0) return;
    mtx_t lock;
    mtx_init(&lock, mtx_plain);
    std::array<Job, 3> jobs{{{this, &lock, 1}, {this, &lock, 2}, {this, &lock, 3}}};
    std::array<thrd_t, 3> threads{};
    for (std::size_t i = 0; i < jobs.size(); ++i) thrd_create(&threads.at(i), run_job, &jobs.at(i));
    for (const thrd_t thread : threads) thrd_join(thread, nullptr);
    mtx_destroy(&lock);
  }
};
ADD_GAME(jobs_in_c, JobsInC);

// The flag that ends its loop stays set, so a second run of main takes no step.
const bool added_quit_flag = add_game("clean_quit_flag", [](int /*argc*/, char** /*argv*/) {
  static bool has_quit = false;
  steplog::Session session(steplog::Options::from_environment("small", SmallGame::clock));
  Counting world(session.seed());
  session.start(world);
  for (Pad pad; !has_quit && session.running(); session.end_step(world)) {
    session.begin_step(pad);
    ++world.jobs_done;
  }
  has_quit = true;
  return session.finish().exit_code();
});

}  // namespace
