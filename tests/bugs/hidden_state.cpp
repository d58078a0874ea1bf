// Games with state that their `serialize` does not hold.

#include "bugs/game.hpp"

namespace {

// A fuse burns for 200 steps, and is not saved.
struct UnsavedFuse : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 20) fuse = 201;
    if (fuse > 0 && --fuse == 0) ++craters;
    random.next();
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(craters));
  }
  std::int32_t fuse = 0;
  std::int32_t craters = 0;
};
ADD_GAME(unsaved_fuse, UnsavedFuse);

// A cache is refreshed now and then in play, and at once by a load.
struct RecomputedCache : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& step, const Pad& /*pad*/) {
    load += random.between(0, 3);
    if (step.index % 30 == 0) cached_speed = speed();
    distance += cached_speed;
  }
  [[nodiscard]] std::int32_t speed() const { return 1000 - load; }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(load), CEREAL_NVP(distance));
    if constexpr (Archive::is_loading::value) cached_speed = speed();
  }
  std::int32_t load = 0;
  std::int32_t cached_speed = 0;
  std::int64_t distance = 0;
};
ADD_GAME(recomputed_cache, RecomputedCache);

// It saves its score, and not what the score depends on.
struct SavesOnlyScore : SmallGame {
  using SmallGame::SmallGame;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(score));
  }
  std::int32_t score = 0;
};

// The day of the week is the first again at every seventh step.
struct Payday : SavesOnlyScore {
  using SavesOnlyScore::SavesOnlyScore;

  void update(const Step& /*step*/, const Pad& /*pad*/) {
    day = (day + 1) % 7;
    score += day == 0 ? 1 : 0;
  }
  std::int32_t day = 0;
};
ADD_GAME(payday, Payday);

// A combo lasts for one step in every eight.
struct ShortCombo : SavesOnlyScore {
  using SavesOnlyScore::SavesOnlyScore;

  void update(const Step& step, const Pad& /*pad*/) {
    score += std::exchange(combo, step.index % 8 == 0 ? 1 : 0);
  }
  std::int32_t combo = 0;
};
ADD_GAME(short_combo, ShortCombo);

// The bonus is won only in step 57.
struct LateBonus : SavesOnlyScore {
  using SavesOnlyScore::SavesOnlyScore;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 57) bonus = 5;
    score += bonus;
  }
  std::int32_t bonus = 0;
};
ADD_GAME(late_bonus, LateBonus);

// Loading forgets the score.
struct BrokenLoad : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& /*step*/, const Pad& /*pad*/) { ++score; }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(score));
    if constexpr (Archive::is_loading::value) score = 0;
  }
  std::int32_t score = 0;
};
ADD_GAME(broken_load, BrokenLoad);

// Draws are handed out in the order of a hash map, which depends on its history.
struct HashMapWalk : SmallGame {
  explicit HashMapWalk(std::uint64_t seed) : SmallGame(seed) {
    for (const char* town : {"vale", "ash", "moor", "cliff", "reed", "ford", "birch"}) prices[town] = 10;
  }
  void update(const Step& /*step*/, const Pad& /*pad*/) {
    for (auto& entry : prices) entry.second += random.between(-2, 2);
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(prices));
  }
  std::unordered_map<std::string, std::int32_t> prices;
};
ADD_GAME(hash_map_walk, HashMapWalk);

// Ids come from a static counter.
struct StaticIds : SmallGame {
  using SmallGame::SmallGame;

  static std::uint32_t new_id() {
    static std::uint32_t last = 0;
    return ++last;
  }
  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index % 45 == 44) ids.push_back(new_id());
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(ids));
  }
  std::vector<std::uint32_t> ids;
};
ADD_GAME(static_ids, StaticIds);

// A global remembers that the tutorial's gift was given.
bool gift_given = false;
struct GlobalFlag : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index >= 80 && !std::exchange(gift_given, true)) coins += 50;
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(coins));
  }
  std::int32_t coins = 0;
};
ADD_GAME(global_flag, GlobalFlag);

// Sparks take their places from the simulation's generator.
struct SparksInDraw : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& /*step*/, const Pad& /*pad*/) { loot += random.between(0, 9); }
  void draw(steplog::Image& image) { image.fill_circle(random.between(0, 99), 9, 1, {255, 255, 0}); }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(loot));
  }
  std::int32_t loot = 0;
};
ADD_GAME(sparks_in_draw, SparksInDraw);

// Drawing notes what is on screen, and monsters wake once they have been seen.
struct SeenInDraw : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& /*step*/, const Pad& /*pad*/) {
    ++camera;
    if (seen) ++monster_x;
  }
  void draw(steplog::Image& /*image*/) const { seen = seen || camera >= 90; }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(camera), CEREAL_NVP(monster_x));
  }
  std::int32_t camera = 0;
  std::int32_t monster_x = 0;
  mutable bool seen = false;
};
ADD_GAME(seen_in_draw, SeenInDraw);

}  // namespace
