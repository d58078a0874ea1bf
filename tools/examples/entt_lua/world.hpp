#pragma once

// A small game on EnTT, glm and Lua, which knows nothing of steplog: a hero hunts the monsters that a script
// sends.
//
// Two bugs can be planted with the variable SLAYER_BUG. With `fade`, one monster fades away too early. With
// `quest`, the script counts one kill twice.

#include <cstdint>
#include <entt/entity/registry.hpp>
#include <glm/vec2.hpp>
#include <lua.hpp>
#include <memory>
#include <string>

struct Controls {
  bool left = false, right = false, up = false, down = false, strike = false;
};

struct Transform {
  glm::vec2 position{};
  glm::vec2 velocity{};
};

struct Health {
  int hp = 0;
};

enum class Species { slime, bat, ogre };

struct Monster {
  Species species = Species::slime;
  int steps_to_live = 0;
};

struct Hero {};

class World {
 public:
  explicit World(std::uint64_t seed);

  void tick(const Controls& controls);

  entt::registry registry;
  /// All that the script remembers is in its global table `G`.
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua{luaL_newstate(), lua_close};

 private:
  static int spawn(lua_State* lua);
  void call(int arguments) const;
  void run_monsters(glm::vec2 hero, bool strikes);

  std::string bug_;
};
