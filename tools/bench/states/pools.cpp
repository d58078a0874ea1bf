// Entities with ids, against the same data in a vector of structs. Their order is shuffled, as after long
// play.

#include "contest.hpp"
#include "without_cereal.hpp"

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

struct Hunter {
  std::uint32_t id = 0;
  Flight flight;
  std::int32_t hp = 100;
  Hunter* target = nullptr;
  std::uint32_t flags = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(id), CEREAL_NVP(flight), CEREAL_NVP(hp), steplog::ref(CEREAL_NVP(target)),
       CEREAL_NVP(flags));
  }
};

// The same ships in a plain vector: each with a pointer to another, and in a game that cannot use Cereal.
void other_vectors(benchmark::State& loop) {
  Random random;
  std::vector<Ship> ships(10'000);
  std::vector<Hunter> hunters(ships.size());
  std::vector<LeanShip> lean_ships(ships.size());
  for (Hunter& hunter : hunters) hunter.target = &hunters[random.below(hunters.size())];
  Contest contest([] {});
  contest.add_recording("vector", StateRef::to(ships));
  contest.add_recording("pointers", StateRef::to(hunters));
  contest.add_recording("lean", state_without_cereal(lean_ships));
  while (loop.KeepRunning()) {
    contest.run(loop, [&] {
      for (std::size_t i = 0; i < ships.size(); ++i)
        ships[i].flight.position.x = hunters[i].flight.position.x = lean_ships[i].x = random.unit();
    });
  }
}

const std::array of_ships{slow("states/pools", pools, 3), slow("states/vectors", other_vectors, 3)};

}  // namespace
}  // namespace bench
