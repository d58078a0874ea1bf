#pragma once

#include <steplog/steplog.hpp>

// Two fighters on a line.
namespace duel {

inline constexpr steplog::ClockConfig clock{60, 60};

/// The planted bug of the ENet example: a player's own setting, which the rules obey after a while.
inline bool has_heavy_gloves = false;

struct Pad {
  std::int8_t walk = 0;
  bool punch = false;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(walk), CEREAL_NVP(punch));
  }
};
using Pads = std::array<Pad, 2>;

struct Fighter {
  std::int32_t x = 0;
  std::int32_t damage = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(damage));
  }
};

struct World {
  std::array<Fighter, 2> fighters{{{-10, 0}, {10, 0}}};
  steplog::Random random{1};

  /// `punches` is the planted bug: a count that is kept outside the state, so a rollback does not restore it.
  void update(const Pads& pads, std::int32_t* punches = nullptr) {
    for (std::size_t i = 0; i < 2; ++i) {
      fighters[i].x = std::clamp(fighters[i].x + pads[i].walk, -20, 20);
      if (!pads[i].punch || std::abs(fighters[0].x - fighters[1].x) > 25) continue;
      fighters[1 - i].damage += random.between(1, 3) + (punches != nullptr ? ++*punches / 100 : 0);
      if (fighters[1 - i].damage > 40 && has_heavy_gloves) ++fighters[1 - i].damage;
    }
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(fighters), CEREAL_NVP(random));
  }
};

}  // namespace duel
