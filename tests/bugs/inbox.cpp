// A released game with several bugs at once, for `triage`. Variables of the environment stand for the
// players' settings.

#include <cstdio>

#include "bugs/game.hpp"

namespace {

bool has_bonus = false;
bool is_lucky = false;

struct Released : SmallGame {
  using SmallGame::SmallGame;

  [[gnu::noinline]] void drop_torch() const { *nothing = 1; }
  [[gnu::noinline]] void feed_horse() const { *nothing = 2; }
  // One bug, which reaches either of two fields.
  [[gnu::noinline]] void pay(std::int32_t& purse) { purse += has_bonus ? 2 : 1; }
  [[gnu::noinline]] void gamble() { coins += is_lucky ? 70 : 30; }

  [[gnu::noinline]] static void give_up(int move) {
    std::fprintf(stderr, move % 2 == 0 ? "the music is %c\n" : "check %c failed\n", 'a' + move);
    std::abort();
  }

  void update(const Step& step, const Pad& pad) {
    if (pad.fire) pad.move < 0 ? drop_torch() : feed_horse();
    if (step.index == 10) pay(pad.move == 0 ? coins : gems);
    if (step.index == 15) gamble();
    if (pad.move >= 10) give_up(pad.move);
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(coins), CEREAL_NVP(gems));
  }
  std::int32_t coins = 0;
  std::int32_t gems = 0;
  volatile int* volatile nothing = nullptr;
};

const bool added_released = add_game("released", [](int argc, char** argv) {
  has_bonus = std::getenv("BONUS") != nullptr;
  is_lucky = std::getenv("LUCKY") != nullptr;
  return steplog::run<Released>(argc, argv);
});

}  // namespace
