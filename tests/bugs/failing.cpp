// Games that fail for certain inputs, for `minimize` and `debug`.

#include <cstdio>
#include <thread>

#include "bugs/game.hpp"

namespace {

// Dropping the torch while mounted, and then dismounting, uses a torch that is gone. All other play is noise.
struct TorchAndHorse : SmallGame {
  using SmallGame::SmallGame;
  using Input = steplog::Input;
  static inline bool hangs = false;

  void update(const Step& /*step*/, const Input& input) {
    using steplog::Key;
    x += input.keys.is_down(Key::d) ? 1 : 0;
    if (input.keys.was_pressed(Key::j) && !mounted) {
      std::fputs("there is no horse to feed\n", stderr);
      std::abort();
    }
    if (input.keys.was_pressed(Key::h)) mounted = true;
    if (input.keys.was_pressed(Key::t) && mounted) has_torch = false;
    if (!input.keys.was_pressed(Key::g) || !std::exchange(mounted, false) || has_torch) return;
    while (hangs) std::this_thread::sleep_for(std::chrono::seconds(1));
    std::fprintf(stderr, "no torch at x = %d\n", x);
    std::abort();
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(mounted), CEREAL_NVP(has_torch));
  }
  std::int32_t x = 0;
  bool mounted = false;
  bool has_torch = true;
};

const bool added_torch = add_game("torch", [](int argc, char** argv) {
  TorchAndHorse::hangs = argc > 2 && std::string_view(argv[2]) == "hangs";
  return steplog::run<TorchAndHorse>(argc, argv);
});

// A shot fired while moving left crashes, but only once the gun has had 500 steps to warm up.
struct WarmGun : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& step, const Pad& pad) {
    if (step.index >= 500 && pad.fire && pad.move < 0) std::abort();
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random));
  }
};
ADD_GAME(warm_gun, WarmGun);

}  // namespace
