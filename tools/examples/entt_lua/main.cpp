// All that the game in world.hpp needs to be recorded, replayed, loaded and compared field by field.

#include <steplog/entt.hpp>
#include <steplog/lua.hpp>
#include <steplog/steplog.hpp>

#include "world.hpp"

struct Slayer : World {
  static constexpr std::string_view name = "slayer";
  static constexpr steplog::ClockConfig clock{.steps_per_second = 60, .source_frames_per_second = 60};
  using Input = Controls;
  using World::World;
  void update(const steplog::Step& /*step*/, const Controls& controls) { tick(controls); }
  void serialize(auto& ar) {
    ar(steplog::entt_registry<Transform, Health, Monster, Hero>(registry), steplog::lua_table(&*lua, "G"));
  }
};

int main(int argc, char** argv) { return steplog::run<Slayer>(argc, argv); }
