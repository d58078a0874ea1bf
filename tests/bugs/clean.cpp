// Games that do suspicious things, and do them right.

#include <chrono>
#include <clocale>
#include <condition_variable>
#include <queue>
#include <random>
#include <thread>

#include "bugs/game.hpp"

namespace {

struct Tally : SmallGame {
  using SmallGame::SmallGame;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(total));
  }
  float total = 0;
};

// Each task has its own slot, whatever the number of workers, and the slots are summed in order.
struct OrderedWorkers : Tally {
  using Tally::Tally;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index % 10 != 0) return;
    std::array<float, 16> slots{};
    for (float& slot : slots) slot = random.unit();
    std::mutex mutex;
    std::condition_variable changed;
    std::size_t next = 0;
    std::size_t done = 0;
    std::vector<std::thread> workers(std::thread::hardware_concurrency());
    for (std::thread& worker : workers) {
      worker = std::thread([&] {
        for (std::unique_lock lock(mutex); next < slots.size(); changed.notify_one(), ++done)
          slots[next++] *= 1.1F;
      });
    }
    std::unique_lock lock(mutex);
    while (!changed.wait_for(lock, std::chrono::milliseconds(50), [&] { return done == slots.size(); })) {
    }
    lock.unlock();
    for (std::thread& worker : workers) worker.join();
    for (const float slot : slots) total += slot;
  }
};
ADD_GAME(clean_workers, OrderedWorkers);

struct ProfilingTimer : Tally {
  using Tally::Tally;

  void update(const Step& /*step*/, const Pad& pad) {
    const auto began = std::chrono::steady_clock::now();
    total += random.unit() * static_cast<float>(pad.move);
    slowest = std::max(slowest, std::chrono::steady_clock::now() - began);
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(total), steplog::unhashed(CEREAL_NVP(slowest)));
  }
  std::chrono::steady_clock::duration slowest{};
};
ADD_GAME(clean_profiler, ProfilingTimer);

// Hash maps, one keyed by address, are only looked up; and a static cache holds nothing but pure results.
struct LookupsOnly : Tally {
  using Tally::Tally;

  void update(const Step& /*step*/, const Pad& /*pad*/) {
    static std::unordered_map<std::uint64_t, float> roots;
    const std::uint64_t key = random.below(50);
    const float root = roots.try_emplace(key, std::sqrt(static_cast<float>(key))).first->second;
    const std::unordered_map<const void*, float> weights{{&stock, 2.0F}, {&roots, 3.0F}};
    total += root * weights.at(&stock) + static_cast<float>(++stock[key]);
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(total), CEREAL_NVP(stock));
  }
  std::unordered_map<std::uint64_t, std::int32_t> stock;
};
ADD_GAME(clean_lookups, LookupsOnly);

// The clock and entropy come in through captures, and drawing has randomness of its own.
struct CapturedOutside : Tally {
  using Tally::Tally;

  void update(const Step& step, const Pad& /*pad*/, steplog::Context& context) {
    if (step.index % 30 == 0)
      total += context.capture("time", [] { return static_cast<float>(std::clock() % 1000); });
    if (step.index % 70 == 0)
      random = steplog::Random(context.capture("seed", [] { return std::random_device{}(); }));
  }
  void draw(steplog::Image& image) {
    image.fill_circle(std::rand() % 100, ++frames % 100, 2, {255, 255, 255});
  }
  std::int32_t frames = 0;
};
ADD_GAME(clean_captures, CapturedOutside);

// Padding and spare capacity are never initialized, and the locale only formats a label.
struct PaddingAndLabels : Tally {
  struct Crate {
    bool open;
    double weight;
    template <class Archive>
    void serialize(Archive& ar) {
      ar(CEREAL_NVP(open), CEREAL_NVP(weight));
    }
  };
  explicit PaddingAndLabels(std::uint64_t seed) : Tally(seed) { std::setlocale(LC_ALL, ""); }

  void update(const Step& /*step*/, const Pad& pad) {
    crates.push_back({pad.fire, random.unit_double()});
    label = std::to_string(crates.back().weight);
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(crates));
  }
  std::vector<Crate> crates;
  std::string label;
};
ADD_GAME(clean_padding, PaddingAndLabels);

// Release 1 walked this as a plain queue, and so left its own member out of the hash.
struct Orders : std::queue<std::int32_t> {
  using queue::c;
  std::int32_t served = 0;
};

template <class Archive>
void serialize(Archive& ar, Orders& orders) {
  ar(orders.c, orders.served);
}

struct Kitchen : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& /*step*/, const Pad& /*pad*/) { orders.push(++orders.served); }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(orders));
  }
  Orders orders;
};
ADD_GAME(clean_own_queue, Kitchen);

}  // namespace
