// States of five kinds, each against a hand-written hash, MessagePack and Cereal.

#include <cereal/types/base_class.hpp>

#include "contest.hpp"
#include "rts.hpp"

// 5,000 objects of four derived types, each behind a pointer.
namespace bench::oop {

struct Object {
  std::uint32_t id = 0;
  Vec3 position, velocity;
  bool is_alive = true;
  BENCH_FIELDS(CEREAL_NVP(id), CEREAL_NVP(position), CEREAL_NVP(velocity), CEREAL_NVP(is_alive))

  virtual ~Object() = default;
  virtual void write(HandHash& out) const = 0;
  virtual void write(Warmer& out) const = 0;
  virtual void write(MessagePackHash& out) const = 0;
};

template <class Derived, std::uint8_t number>
struct Written : Object {
  void write(HandHash& out) const override { write_all(out); }
  void write(Warmer& out) const override { write_all(out); }
  void write(MessagePackHash& out) const override { write_all(out); }
  void write_all(auto& out) const {
    out.put(number, id, position, velocity, is_alive);
    static_cast<const Derived*>(this)->write_own(out);
  }
};

struct Creature : Written<Creature, 0> {
  std::int32_t hp = 40;
  std::uint32_t anger = 0;
  std::vector<Vec3> path;
  std::string race = "kobold";
  BENCH_FIELDS(cereal::base_class<Object>(this), CEREAL_NVP(hp), CEREAL_NVP(anger), CEREAL_NVP(path),
               CEREAL_NVP(race))

  void write_own(auto& out) const {
    out.put(hp, anger);
    out.array(path);
    out.array(race);
  }
};

struct Arrow : Written<Arrow, 1> {
  std::uint32_t archer = 0;
  float seconds_left = 2;
  std::int32_t damage = 5;
  BENCH_FIELDS(cereal::base_class<Object>(this), CEREAL_NVP(archer), CEREAL_NVP(seconds_left),
               CEREAL_NVP(damage))

  void write_own(auto& out) const { out.put(archer, seconds_left, damage); }
};

struct Chest : Written<Chest, 2> {
  bool is_open = false;
  std::uint16_t coins = 12;
  std::string lock = "brass";
  BENCH_FIELDS(cereal::base_class<Object>(this), CEREAL_NVP(is_open), CEREAL_NVP(coins), CEREAL_NVP(lock))

  void write_own(auto& out) const {
    out.put(is_open, coins);
    out.array(lock);
  }
};

struct Fountain : Written<Fountain, 3> {
  double phase = 0;
  std::uint32_t drops = 0;
  BENCH_FIELDS(cereal::base_class<Object>(this), CEREAL_NVP(phase), CEREAL_NVP(drops))

  void write_own(auto& out) const { out.put(phase, drops); }
};

struct State {
  Random random;
  std::uint32_t next_id = 0;
  std::vector<std::unique_ptr<Object>> objects{5000};
  BENCH_FIELDS(CEREAL_NVP(random), CEREAL_NVP(next_id), CEREAL_NVP(objects))

  State() {
    for (std::unique_ptr<Object>& object : objects) spawn(object);
  }

  void spawn(std::unique_ptr<Object>& object) {
    if (const std::uint64_t roll = random.below(10); roll < 3) {
      auto creature = std::make_unique<Creature>();
      creature->path.resize(random.below(4));
      object = std::move(creature);
    } else if (roll < 7) {
      object = std::make_unique<Arrow>();
    } else {
      roll < 9 ? void(object = std::make_unique<Chest>()) : void(object = std::make_unique<Fountain>());
    }
    object->id = next_id++;
    object->velocity = {random.unit(), 0, random.unit()};
  }

  void update() {
    for (const std::unique_ptr<Object>& object : objects) object->position.x += object->velocity.x;
    for (int i = 0; i < 20; ++i) spawn(objects[random.below(objects.size())]);
  }

  void write(auto& out) const {
    out.put(random, next_id, objects.size());
    for (const std::unique_ptr<Object>& object : objects) object->write(out);
  }
};

}  // namespace bench::oop

CEREAL_REGISTER_TYPE_WITH_NAME(bench::oop::Creature, "Creature")
CEREAL_REGISTER_TYPE_WITH_NAME(bench::oop::Arrow, "Arrow")
CEREAL_REGISTER_TYPE_WITH_NAME(bench::oop::Chest, "Chest")
CEREAL_REGISTER_TYPE_WITH_NAME(bench::oop::Fountain, "Fountain")

namespace bench {
namespace {

struct Place3 {
  Vec3 position;
  float yaw = 0, pitch = 0, scale = 1;
  BENCH_FIELDS(CEREAL_NVP(position), CEREAL_NVP(yaw), CEREAL_NVP(pitch), CEREAL_NVP(scale))
};
struct Motion {
  Vec3 velocity;
  float mass = 70;
  BENCH_FIELDS(CEREAL_NVP(velocity), CEREAL_NVP(mass))
};
struct Life {
  std::int32_t hp = 100;
  std::uint16_t armor = 0;
  std::uint8_t team = 0, flags = 0;
  BENCH_FIELDS(CEREAL_NVP(hp), CEREAL_NVP(armor), CEREAL_NVP(team), CEREAL_NVP(flags))
};
struct Mind {
  std::uint32_t plan = 0, enemy = 0;
  float timer = 0;
  Vec3 goal;
  BENCH_FIELDS(CEREAL_NVP(plan), CEREAL_NVP(enemy), CEREAL_NVP(timer), CEREAL_NVP(goal))
};
struct Loot {
  std::uint32_t item = 0, count = 1;
  BENCH_FIELDS(CEREAL_NVP(item), CEREAL_NVP(count))
};

// 10,000 entities, whose common components are in arrays and whose rare ones are in hash maps.
struct EcsState {
  Random random;
  std::vector<std::uint32_t> owners = std::vector<std::uint32_t>(21'000);
  std::vector<Place3> places{10'000};
  std::vector<Motion> motions{6000};
  std::vector<Life> lives{5000};
  std::unordered_map<std::uint32_t, Mind> minds;
  std::unordered_map<std::uint32_t, std::vector<Loot>> bags;
  std::unordered_map<std::uint32_t, std::string> names;
  BENCH_FIELDS(CEREAL_NVP(random), CEREAL_NVP(owners), CEREAL_NVP(places), CEREAL_NVP(motions),
               CEREAL_NVP(lives), CEREAL_NVP(minds), CEREAL_NVP(bags), CEREAL_NVP(names))

  std::uint32_t any_id() { return random.between(0U, 9999U); }

  EcsState() {
    for (Motion& motion : motions) motion.velocity = {random.unit(), 0, random.unit()};
    while (minds.size() < 3000) minds[any_id()].plan = random.between(0U, 4U);
    while (bags.size() < 1000) bags[any_id()].resize(random.below(5));
    while (names.size() < 1000) names[any_id()] = "villager " + std::to_string(names.size());
  }

  void update() {
    for (std::size_t i = 0; i < motions.size(); ++i) places[i].position.x += motions[i].velocity.x;
    for (auto& entry : minds) entry.second.timer += .02F;
    for (int i = 0; i < 20; ++i) --lives[random.below(lives.size())].hp;
    while (minds.size() > 2995) minds.erase(any_id());
    while (minds.size() < 3000) minds.try_emplace(any_id());
  }

  void write(auto& out) const {
    out.put(random);
    out.array(owners);
    out.array(places);
    out.array(motions);
    out.array(lives);
    out.hash_map(minds, [&](std::uint32_t id, const Mind& mind) { out.put(id, mind); });
    const auto with_array = [&](std::uint32_t id, const auto& items) {
      out.put(id);
      out.array(items);
    };
    out.hash_map(bags, with_array);
    out.hash_map(names, with_array);
  }
};

// An emulator with 4 MiB of memory, of which a step changes 8 KB.
struct EmuState {
  Random random;
  std::array<std::uint32_t, 32> registers{};
  std::vector<std::uint8_t> memory = std::vector<std::uint8_t>(std::size_t{4} << 20U, 1);
  BENCH_FIELDS(CEREAL_NVP(random), CEREAL_NVP(registers), CEREAL_NVP(memory))

  void update() {
    for (std::uint32_t& word : registers) word = static_cast<std::uint32_t>(random.next());
    for (std::uint8_t& byte : std::span(memory).subspan(random.below(512) * 8192, 8192))
      byte = random.between<std::uint8_t>(0, 3);
  }

  void write(auto& out) const {
    out.put(random, registers);
    out.array(memory);
  }
};

struct Prop {
  std::uint32_t id = 0;
  Vec2 position;
  std::optional<Motion> motion;
  std::optional<Life> life;
  std::optional<Mind> mind;
  std::optional<Loot> loot;
  std::optional<std::uint32_t> carrier;
  std::optional<float> heat;
  BENCH_FIELDS(CEREAL_NVP(id), CEREAL_NVP(position), CEREAL_NVP(motion), CEREAL_NVP(life), CEREAL_NVP(mind),
               CEREAL_NVP(loot), CEREAL_NVP(carrier), CEREAL_NVP(heat))

  void for_each_part(const auto& use) const {
    use(motion), use(life), use(mind), use(loot), use(carrier), use(heat);
  }
};

// 5,000 entities, each with a random half of six optional components.
struct OptState {
  Random random;
  std::vector<Prop> props{5000};
  BENCH_FIELDS(CEREAL_NVP(random), CEREAL_NVP(props))

  OptState() {
    for (Prop& prop : props) remake(prop);
  }

  void remake(Prop& prop) {
    const auto toss = [this](auto&... parts) {
      ((random.chance(1, 2) ? void(parts.emplace()) : parts.reset()), ...);
    };
    prop.id = static_cast<std::uint32_t>(random.next());
    toss(prop.motion, prop.life, prop.mind, prop.loot, prop.carrier, prop.heat);
  }

  void update() {
    for (Prop& prop : props) prop.position.x += .01F;
    for (int i = 0; i < 5; ++i) remake(props[random.below(props.size())]);
  }

  void write(auto& out) const {
    out.put(random, props.size());
    for (const Prop& prop : props) {
      out.put(prop.id, prop.position);
      prop.for_each_part([&](const auto& part) { part ? out.put(true, *part) : out.put(false); });
    }
  }
};

const std::array kinds{
    slow("states/rts", whole_contest<rts::State>, 3), slow("states/oop", whole_contest<oop::State>, 3),
    slow("states/ecs", whole_contest<EcsState>, 3), slow("states/emu", whole_contest<EmuState>, 3),
    slow("states/opt", whole_contest<OptState>, 3)};

}  // namespace
}  // namespace bench
