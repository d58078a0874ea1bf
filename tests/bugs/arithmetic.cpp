// Games whose sums depend on the machine.

#include <atomic>
#include <cfenv>
#include <cmath>
#include <future>
#include <mutex>
#include <thread>

#include "bugs/game.hpp"

namespace {

struct Summed : SmallGame {
  using SmallGame::SmallGame;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(total), CEREAL_NVP(orbit));
  }
  std::vector<float> forces() {
    std::vector<float> all(240);
    for (float& force : all) force = random.between(-1000.0F, 1000.0F);
    return all;
  }
  float total = 0;
  double orbit = 0;
};

// A library that is first used mid-game changes the rounding, and leaves it so.
struct RoundingMode : Summed {
  using Summed::Summed;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 75) std::fesetround(FE_TOWARDZERO);
    total += random.unit() / 3;
  }
};
ADD_GAME(rounding_mode, RoundingMode);

// glibc has one sine for CPUs with FMA, and another for those without.
struct LibmOrbit : Summed {
  using Summed::Summed;

  void update(const Step& /*step*/, const Pad& /*pad*/) {
    for (int planet = 0; planet < 100; ++planet) {
      const double angle = random.between(0.0, 6.0);
      orbit = std::fmod(orbit + std::sin(angle) * 0x1p40, 1.0);
    }
  }
};
ADD_GAME(libm_orbit, LibmOrbit);

// Workers add their parts as they finish.
struct SumAsFinished : Summed {
  using Summed::Summed;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index % 4 != 3) return;
    const std::vector<float> parts = forces();
    std::mutex mutex;
    std::vector<std::thread> workers;
    for (std::size_t i = 0; i < 4; ++i) {
      workers.emplace_back([&, i] {
        const std::lock_guard lock(mutex);
        total += parts[i];
      });
    }
    for (std::thread& worker : workers) worker.join();
  }
};
ADD_GAME(sum_as_finished, SumAsFinished);

// The same, and a second bug that comes only after the threads have had their say.
struct ThreadsAndClock : SumAsFinished {
  using SumAsFinished::SumAsFinished;

  void update(const Step& step, const Pad& pad) {
    if (step.index < 80) SumAsFinished::update(step, pad);
    if (step.index == 90) orbit = static_cast<double>(std::time(nullptr));
  }
};
ADD_GAME(threads_and_clock, ThreadsAndClock);

// The work is split by the number of cores, which changes how the sum is grouped.
struct SplitByCores : Summed {
  using Summed::Summed;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index != 55) return;
    const std::vector<float> parts = forces();
    std::vector<float> sums(std::thread::hardware_concurrency());
    for (std::size_t i = 0; i < parts.size(); ++i) sums[i % sums.size()] += parts[i];
    for (const float sum : sums) total += sum;
  }
};
ADD_GAME(split_by_cores, SplitByCores);

// A level streams in for a few milliseconds, which is less than a frame and more than a whole replay.
struct StreamedLevel : Summed {
  using Summed::Summed;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 100)
      loading =
          std::async(std::launch::async, [] { std::this_thread::sleep_for(std::chrono::milliseconds(12)); });
    if (!loading.valid() || loading.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    loading.get();
    total = 1;
  }
  std::future<void> loading;
};
ADD_GAME(streamed_level, StreamedLevel);

// A background job's result is used on whichever step it happens to be ready.
struct PolledJob : Summed {
  using Summed::Summed;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index % 20 != 0) return;
    std::atomic<bool> ready = false;
    std::thread job([&ready] { ready = true; });
    if (ready) total += 1;
    job.join();
  }
};
ADD_GAME(polled_job, PolledJob);

// With an argument, it stands for a build whose math library rounds otherwise.
struct Decibels : SmallGame {
  using SmallGame::SmallGame;
  static inline double error = 0;

  void update(const Step& step, const Pad& /*pad*/) {
    const double x = 1 + random.unit_double();
    if (step.index == 8) level = std::log2(x) + std::log10(x) + std::exp2(x) + std::sinh(x) + error;
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(level));
  }
  double level = 0;
};

const bool added_decibels = add_game("decibels", [](int argc, char** argv) {
  Decibels::error = argc > 2 ? 1e-9 : 0;
  return steplog::run<Decibels>(argc, argv);
});

}  // namespace
