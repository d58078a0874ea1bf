// Entities with ids, against the same data in a vector of structs. Their order is shuffled, as after long
// play.

#include "contest.hpp"

#if __has_include(<entt/entity/registry.hpp>)
#include <steplog/entt.hpp>
#define BENCH_HAS_ENTT
#endif

namespace bench {
namespace {

struct Flight {
  Vec3 position, velocity;
};
struct Condition {
  std::int32_t hp = 100;
  std::uint32_t target = 0, flags = 0;
};
struct Ship {
  std::uint32_t id = 0;
  Flight flight;
  Condition condition;
};

void pools(benchmark::State& loop) {
  Random random;
  std::vector<Ship> ships;
  std::uint32_t next_id = 0;
#ifdef BENCH_HAS_ENTT
  entt::registry registry;
#endif
  // The last ship takes the place of one that goes, as in a pool.
  const auto replace_ships = [&](int count) {
    for (int i = 0; i < count; ++i) {
      if (ships.size() == 10'000) {
        const std::size_t gone = random.below(ships.size());
        ships[gone] = ships.back();
        ships.pop_back();
#ifdef BENCH_HAS_ENTT
        registry.destroy(registry.storage<Flight>().data()[gone]);
#endif
      }
      ships.push_back({next_id++, {{}, {random.unit(), 0, random.unit()}}, {}});
#ifdef BENCH_HAS_ENTT
      const entt::entity entity = registry.create();
      registry.emplace<Flight>(entity, ships.back().flight);
      registry.emplace<Condition>(entity);
#endif
    }
  };
  replace_ships(60'000);

  const auto by_id = keyed(ships, &Ship::id);
  Contest contest([&] { benchmark::DoNotOptimize(hash_state(ships)); });
  contest.add_recording("vector", StateRef::to(ships));
  contest.add_recording("keyed", StateRef::to(by_id));
#ifdef BENCH_HAS_ENTT
  const auto components = entt_registry<Flight, Condition>(registry);
  contest.add_recording("entt", StateRef::to(components));
#endif
  while (loop.KeepRunning()) {
    contest.run(loop, [&] {
      replace_ships(5);
      for (Ship& ship : ships) ship.flight.position.x += ship.flight.velocity.x;
#ifdef BENCH_HAS_ENTT
      for (Flight& flight : registry.storage<Flight>()) flight.position.x += flight.velocity.x;
#endif
    });
  }
}

const bool pools_are_registered = slow("states/pools", pools, 3);

}  // namespace
}  // namespace bench
