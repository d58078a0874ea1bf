#include "baseline.hpp"
#include "session/current_state.hpp"

namespace bench {
namespace {

struct Packed {
  float x, y, z, vx, vy, vz;
  std::int32_t hp;
  std::uint32_t id, target, flags;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(z), CEREAL_NVP(vx), CEREAL_NVP(vy), CEREAL_NVP(vz),
       CEREAL_NVP(hp), CEREAL_NVP(id), CEREAL_NVP(target), CEREAL_NVP(flags));
  }
};

struct Padded {
  bool alive;
  float x, y, z, vx, vy, vz;
  std::int16_t hp;
  std::uint32_t id;
  std::uint8_t team;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(alive), CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(z), CEREAL_NVP(vx), CEREAL_NVP(vy),
       CEREAL_NVP(vz), CEREAL_NVP(hp), CEREAL_NVP(id), CEREAL_NVP(team));
  }
};
static_assert(sizeof(Packed) == 40 && sizeof(Padded) == 40);

template <class Entity>
std::vector<Entity> entities() {
  Random random(1);
  std::vector<Entity> all(10'000);
  for (std::uint32_t id = 0; Entity & entity : all) {
    for (float* number : {&entity.x, &entity.y, &entity.z, &entity.vx, &entity.vy, &entity.vz})
      *number = random.unit();
    entity.hp = random.between<std::int16_t>(1, 100);
    entity.id = id++;
  }
  return all;
}

struct Item {
  std::string name;
  std::int32_t count = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(name), CEREAL_NVP(count));
  }
};

struct Actor {
  std::string name;
  std::map<std::string, std::int32_t> stats;
  std::variant<std::int32_t, float, std::string> goal;
  std::unique_ptr<Item> held;
  std::shared_ptr<Item> faction;
  std::vector<Item> pack;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(name), CEREAL_NVP(stats), CEREAL_NVP(goal), CEREAL_NVP(held), CEREAL_NVP(faction),
       CEREAL_NVP(pack));
  }
};

struct Mixed {
  std::vector<Actor> actors;
  std::unordered_map<std::uint32_t, std::string> labels;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(actors), CEREAL_NVP(labels));
  }
};

Mixed mixed() {
  Mixed state;
  for (std::int32_t i = 0; i < 1000; ++i) {
    const auto faction = i < 8 ? std::make_shared<Item>(Item{"faction", i})
                               : state.actors[static_cast<std::size_t>(i % 8)].faction;
    Actor& actor = state.actors.emplace_back(Actor{"actor " + std::to_string(i),
                                                   {{"strength", i}, {"speed", 2}, {"luck", 3}},
                                                   i,
                                                   {},
                                                   faction,
                                                   {{"rope", 1}, {"torch", i}}});
    if (i % 3 == 1) actor.goal = 0.5F;
    if (i % 3 == 2) actor.goal = "find the exit";
    if (i % 2 == 0) actor.held = std::make_unique<Item>(Item{"sword", 1});
    if (i % 4 == 0) state.labels[static_cast<std::uint32_t>(i) * 2654435761U] = actor.name;
  }
  return state;
}

template <auto make>
void with_cereal(benchmark::State& loop) {
  const auto state = make();
  CerealHasher hash;
  while (loop.KeepRunning()) benchmark::DoNotOptimize(hash(state));
}

template <auto make>
void with_steplog(benchmark::State& loop) {
  const auto state = make();
  while (loop.KeepRunning()) benchmark::DoNotOptimize(hash_state(state));
}

// All that a recording asks of a state on a step, at the default detail.
template <auto make>
void with_fingerprints(benchmark::State& loop) {
  const auto state = make();
  Fingerprinter fingerprinter(Options().max_field_paths);
  for (CurrentState sample; loop.KeepRunning();) {
    sample.reset(StateRef::to(state));
    benchmark::DoNotOptimize(sample.fingerprints(fingerprinter).data());
    benchmark::DoNotOptimize(sample.hash());
  }
}

void raw_xxh3(benchmark::State& loop) {
  const std::vector<Packed> state = entities<Packed>();
  while (loop.KeepRunning()) benchmark::DoNotOptimize(xxh3(state.data(), state.size() * sizeof(Packed)));
}

const std::array hashing{quick("hash/packed/cereal", with_cereal<entities<Packed>>),
                         quick("hash/packed", with_steplog<entities<Packed>>),
                         quick("hash/packed/fields", with_fingerprints<entities<Packed>>),
                         quick("hash/raw", raw_xxh3),
                         quick("hash/padded/cereal", with_cereal<entities<Padded>>),
                         quick("hash/padded", with_steplog<entities<Padded>>),
                         quick("hash/padded/fields", with_fingerprints<entities<Padded>>),
                         quick("hash/mixed/cereal", with_cereal<mixed>),
                         quick("hash/mixed", with_steplog<mixed>),
                         quick("hash/mixed/fields", with_fingerprints<mixed>)};

}  // namespace
}  // namespace bench
