#pragma once

#include <steplog/steplog.hpp>

// What the small games in this folder share. Each has one planted bug, or is clean;
// tests/cli/commands/check_test.cpp says what must be found in it.

struct Pad {
  bool fire = false;
  std::int8_t move = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(fire), CEREAL_NVP(move));
  }
};

struct SmallGame {
  static constexpr std::string_view name = "small";
  static constexpr steplog::ClockConfig clock{.steps_per_second = 60, .source_frames_per_second = 20};
  using Input = Pad;

  explicit SmallGame(std::uint64_t seed) : random(seed) {}

  steplog::Random random;
};

using steplog::Step;

/// The games are linked into one program, which is quicker to build than forty. Its argument names one.
using GameMain = int (*)(int argc, char** argv);
bool add_game(const char* name, GameMain run);
#define ADD_GAME(name, Game) \
  const bool added_##name =  \
      add_game(#name, [](int argc, char** argv) { return steplog::run<Game>(argc, argv); })
