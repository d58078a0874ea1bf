// Games that depend on what memory holds, or on where it is.

#include <algorithm>

#include "bugs/game.hpp"

namespace {

// A member was added, and the constructor was not told.
struct ForgottenMember : SmallGame {
  struct Missile {
    explicit Missile(float start) : x(start) {}
    float x;
    float drift;
  };
  using SmallGame::SmallGame;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 40) missile = std::make_unique<Missile>(5.0F);
    if (step.index == 50) impact = missile->x + missile->drift;
    if (step.index == 51) missile.reset();
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(impact));
  }
  std::unique_ptr<Missile> missile;
  float impact = 0;
};
ADD_GAME(forgotten_member, ForgottenMember);

// A lookup leaves its output alone when it finds nothing.
struct UnsetLocal : SmallGame {
  using SmallGame::SmallGame;

  [[gnu::noinline]] static void find_bonus(std::uint64_t level, std::array<std::int32_t, 4>& bonus) {
    if (level < 70) bonus.fill(5);
  }
  [[gnu::noinline]] static std::int32_t reward(std::uint64_t level) {
    std::array<std::int32_t, 4> bonus;
    find_bonus(level, bonus);
    return bonus[1] % 100;
  }
  void update(const Step& step, const Pad& /*pad*/) { gold += reward(step.index); }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(gold));
  }
  std::int32_t gold = 0;
};
ADD_GAME(unset_local, UnsetLocal);

// A reference into a vector outlives a push_back.
struct StaleReference : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index != 33) return;
    levels.shrink_to_fit();
    const std::int32_t& parent = levels[6];
    levels.push_back(1);
    experience += parent;
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(levels), CEREAL_NVP(experience));
  }
  std::vector<std::int32_t> levels = std::vector<std::int32_t>(8, 3);
  std::int64_t experience = 0;
};
ADD_GAME(stale_reference, StaleReference);

struct Soldier {
  std::int32_t hp = 100;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(hp));
  }
};

struct Squad : SmallGame {
  explicit Squad(std::uint64_t seed) : SmallGame(seed) {
    while (soldiers.size() < 12) soldiers.push_back(std::make_unique<Soldier>());
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(soldiers));
  }
  std::vector<std::unique_ptr<Soldier>> soldiers;
};

// A set of pointers removes duplicates, and orders them by address too.
struct PointerSet : Squad {
  using Squad::Squad;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index != 60) return;
    std::set<Soldier*> hit;
    for (const auto& soldier : soldiers) hit.insert(soldier.get());
    for (Soldier* soldier : hit) soldier->hp -= random.between(1, 50);
  }
};
ADD_GAME(pointer_set, PointerSet);

// The same with a hash set, whose order goes by the very addresses.
struct PointerHash : Squad {
  using Squad::Squad;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index != 45) return;
    std::unordered_set<Soldier*> hit;
    for (const auto& soldier : soldiers) hit.insert(soldier.get());
    for (Soldier* soldier : hit) soldier->hp -= random.between(1, 50);
  }
};
ADD_GAME(pointer_hash, PointerHash);

// Sorting pairs breaks ties by the pointer in them.
struct PointerTie : Squad {
  using Squad::Squad;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index < 25) return;
    std::vector<std::pair<std::int32_t, Soldier*>> targets;
    for (const auto& soldier : soldiers) targets.emplace_back(-soldier->hp, soldier.get());
    --std::min_element(targets.begin(), targets.end())->second->hp;
  }
};
ADD_GAME(pointer_tie, PointerTie);

// The probe's heap must shuffle these too, which libc would place by other rules.
template <class Thing>
struct OrderOfThings : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index != 20) return;
    std::map<std::unique_ptr<Thing>, std::int64_t> things;
    for (std::int64_t id = 0; id < 8; ++id) things[std::make_unique<Thing>()] = id;
    for (const auto& thing : things) order = order * 8 + thing.second;
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(order));
  }
  std::int64_t order = 0;
};
struct alignas(64) Matrix {
  std::array<float, 16> cells;
};
using Chunk = std::array<char, 1'500'000>;
ADD_GAME(aligned_order, OrderOfThings<Matrix>);
ADD_GAME(large_order, OrderOfThings<Chunk>);

// The address of a local stands in for a random number.
struct StackSeed : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 35) salt = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(salt));
  }
  std::uint64_t salt = 0;
};
ADD_GAME(stack_seed, StackSeed);

}  // namespace
