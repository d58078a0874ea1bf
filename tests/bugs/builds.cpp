// Games that repeat on one build, and differ between two. This file is also built with other flags, and
// by another compiler.

#include <cmath>

#include "bugs/game.hpp"

namespace {

struct Ship : SmallGame {
  using SmallGame::SmallGame;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(heading), CEREAL_NVP(tile));
  }
  float x = 1, y = 1;
  double heading = 0;
  std::int32_t tile = 0;
};

struct FusedStep : Ship {
  using Ship::Ship;
  void update(const Step& /*step*/, const Pad& /*pad*/) { x = random.unit() * 0.7F + x; }
};
ADD_GAME(fused_step, FusedStep);

// The test preloads a sine that is wrong for one argument.
struct Compass : Ship {
  using Ship::Ship;
  void update(const Step& step, const Pad& /*pad*/) {
    heading = std::sin(static_cast<double>(step.index));  // site: compass
  }
};
ADD_GAME(compass, Compass);

struct TwoDrawsOneCall : Ship {
  using Ship::Ship;
  void place(float new_x, float new_y) {
    x = new_x;
    y = new_y;
  }
  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 18) place(random.unit(), random.unit());
  }
};
ADD_GAME(two_draws_one_call, TwoDrawsOneCall);

struct PlainChar : Ship {
  using Ship::Ship;
  void update(const Step& step, const Pad& /*pad*/) {
    constexpr char no_tile = '\xff';
    if (step.index == 27) tile = no_tile;
  }
};
ADD_GAME(plain_char, PlainChar);

}  // namespace
