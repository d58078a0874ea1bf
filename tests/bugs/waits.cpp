// Clean games that wait, with a watchdog that never runs out in a plain run.

#include <fcntl.h>
#include <semaphore.h>
#include <unistd.h>

#include <condition_variable>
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
    constexpr std::array waits{wait_for_condition, wait_for_posix_semaphore, wait_for_future,
                               wait_in_a_loop,     wait_for_mutex,           wait_for_shared_mutex};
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

}  // namespace
