#pragma once

#include <steplog/steplog.hpp>

// A small game that can be made to go wrong in chosen ways, at chosen steps.
namespace toy {

inline constexpr steplog::ClockConfig clock{60, 20};
inline constexpr std::uint64_t never = ~std::uint64_t{0};

struct Input {
  bool left = false;
  std::int8_t turn = 0;
  float throttle = 0.5F;
  std::uint64_t token = 0;
  std::string say;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(left), CEREAL_NVP(turn), CEREAL_NVP(throttle), CEREAL_NVP(token), CEREAL_NVP(say));
  }
};

struct Unit {
  float x = 0;
  std::int32_t hp = 40;
  std::uint32_t id = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(hp), CEREAL_NVP(id));
  }
};

/// The step at which each fault happens.
struct Faults {
  std::uint64_t wound = never;   ///< Unit 17 loses a point, for good.
  std::uint64_t blip = never;    ///< The score is wrong after this one step only.
  std::uint64_t nudge = never;   ///< Unit 3 moves by one ULP.
  std::uint64_t insert = never;  ///< A unit appears in the middle.
  std::uint64_t timer = never;   ///< The unhashed timer slips, which moves a unit at step 3000.
  std::uint64_t wide = never;    ///< Unless never: the score is saved as 64 bits.
  std::uint64_t extra = never;   ///< Unless never: the state has one more field.
};

struct World {
  explicit World(std::uint64_t seed, const Faults& planted = {}) : random(seed), faults(planted) {
    for (std::uint32_t id = 0; id < 40; ++id) units.push_back({random.between(0.0F, 100.0F), 40, id});
  }

  void update(const steplog::Step& step, const Input& input) {
    const std::uint64_t n = step.index;
    ++timer;
    heading += input.turn;
    score += (input.left ? 1 : 0) + static_cast<std::int32_t>(input.say.size());
    units[random.below(3)].x += 0.25F;
    if (n == 3000) units[5].x += static_cast<float>(timer);

    if (n == faults.wound) --units[17].hp;
    if (n == faults.blip) ++score;
    if (n != 0 && n - 1 == faults.blip) --score;
    if (n == faults.nudge) units[3].x = std::nextafter(units[3].x, 1000.0F);
    if (n == faults.insert) units.insert(units.begin() + 9, {1.5F, 7, 99});
    if (n == faults.timer) ++timer;
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(units), CEREAL_NVP(heading), CEREAL_NVP(random), steplog::unhashed(CEREAL_NVP(timer)));
    faults.wide == never ? ar(CEREAL_NVP(score)) : ar(cereal::make_nvp("score", std::int64_t{score}));
    if (faults.extra != never) ar(cereal::make_nvp("lives", 3));
  }

  std::vector<Unit> units;
  std::int32_t heading = 0;
  std::int32_t score = 0;
  std::uint32_t timer = 0;
  steplog::Random random;
  Faults faults;
};

}  // namespace toy
