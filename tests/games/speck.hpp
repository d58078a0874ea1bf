#pragma once

#include <steplog/steplog.hpp>

// A game with 24 bytes of input and 64 of state, which does next to nothing, so that all the cost is
// steplog's.
namespace speck {

struct Input {
  float move_x = 0, move_y = 0, aim_x = 0, aim_y = 0;
  std::uint32_t buttons = 0, wheel = 0;

  /// The sticks move on every step, as real ones do, and the buttons now and then.
  static Input at(std::uint64_t step) {
    const auto turn = static_cast<float>(step % 251);
    return {turn / 251, 0.5F, 1 - turn / 502, turn * turn / 63001, static_cast<std::uint32_t>(step / 20 % 4),
            0};
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(move_x), CEREAL_NVP(move_y), CEREAL_NVP(aim_x), CEREAL_NVP(aim_y), CEREAL_NVP(buttons),
       CEREAL_NVP(wheel));
  }
};

struct Game {
  static constexpr std::string_view name = "speck";
  static constexpr steplog::ClockConfig clock{60, 60};
  using Input = speck::Input;

  explicit Game(std::uint64_t seed) : mix(seed) {}

  void update(const steplog::Step& step, const Input& input) {
    x += input.move_x - input.aim_x;
    y += input.move_y - input.aim_y;
    mix = mix * 6364136223846793005U + input.buttons + 1;
    steps = step.index + 1;
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(vx), CEREAL_NVP(vy), CEREAL_NVP(hp), CEREAL_NVP(ammo),
       CEREAL_NVP(score), CEREAL_NVP(level), CEREAL_NVP(mix), CEREAL_NVP(steps), CEREAL_NVP(angle),
       CEREAL_NVP(spin));
  }

  float x = 0, y = 0, vx = 0, vy = 0;
  std::int32_t hp = 100, ammo = 0, score = 0, level = 1;
  std::uint64_t mix, steps = 0;
  double angle = 0, spin = 0;
};
static_assert(sizeof(Input) == 24 && sizeof(Game) == 64);

}  // namespace speck
