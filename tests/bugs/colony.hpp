#pragma once

#include <functional>

#include "bugs/game.hpp"

// A game with a loop of its own, whose bugs are on the player's side. It is played live with STEPLOG_RECORD.
namespace colony {

struct Ant {
  std::int32_t x = 0;
  std::int32_t hp = 100;
};

struct World {
  steplog::Random random;
  std::vector<Ant> ants{12};
  std::int32_t gold = 0;
  std::int32_t bonus = 0;
  std::int32_t camera = 0;
  std::array<std::uint64_t, 3> dice{};

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(ants), CEREAL_NVP(gold), CEREAL_NVP(bonus), CEREAL_NVP(dice),
       steplog::unhashed(CEREAL_NVP(camera)));
  }
};

/// What a bug can see and change. Arguments such as `at=83` are its settings.
struct Run {
  [[nodiscard]] std::uint64_t number(const std::string& name, std::uint64_t otherwise = 0) const;
  /// Whether the step that is running, or comes next, is the one at which the bug strikes.
  [[nodiscard]] bool is_due() const { return step == due; }
  /// Adds the steps that were run to the file that `count=` names, and dies.
  [[noreturn]] void crash() const;

  std::map<std::string, std::string> settings{};
  bool is_live = false;
  std::uint64_t step = 0;
  std::uint64_t due = 0;
  std::uint64_t steps_run = 0;
  Pad pad{};
  World world{};
};

struct Bug {
  std::function<void(Run&)> in_step{};
  std::function<void(Run&)> between_steps{};
  std::function<void(Run&)> at_boot{};
  /// Live play draws a frame before each step, and a replay only if it is asked to.
  std::function<void(Run&)> in_frame{};
};

bool add(const char* name, Bug bug);

}  // namespace colony
