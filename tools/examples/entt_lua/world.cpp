#include "world.hpp"

#include <cstdlib>
#include <glm/geometric.hpp>
#include <stdexcept>
#include <vector>

namespace {

constexpr const char* rules = R"lua(
  Wave = {}
  Wave.__index = Wave

  local function roll(sides)
    G.dice = (G.dice * 75 + 74) % 65537
    return G.dice % sides
  end

  function Wave:send()
    self.left = self.left - 1
    spawn(self.species, roll(41) - 20, roll(41) - 20, 150 + roll(60))
  end

  function begin(seed, bug)
    G = {dice = seed, steps = 0, waves = {}, quests = {slayer = {have = 0, need = 25}}}
    counts_twice = bug == "quest"
  end

  function on_step()
    G.steps = G.steps + 1
    if not G.wave or G.wave.left == 0 then
      G.wave = setmetatable({species = roll(3), left = 4 + roll(4)}, Wave)
      table.insert(G.waves, G.wave)
    end
    if G.steps % 6 == 1 then G.wave:send() end
  end

  function on_kill()
    local quest = G.quests.slayer
    quest.have = quest.have + ((counts_twice and quest.have == 2) and 2 or 1)
    if quest.have >= quest.need then quest.done = true end
  end
)lua";

}  // namespace

World::World(std::uint64_t seed)
    : bug_(std::getenv("SLAYER_BUG") != nullptr ? std::getenv("SLAYER_BUG") : "") {
  const entt::entity hero = registry.create();
  registry.emplace<Hero>(hero);
  registry.emplace<Transform>(hero);
  registry.emplace<Health>(hero, 100);

  luaL_openlibs(lua.get());
  lua_pushlightuserdata(lua.get(), this);
  lua_pushcclosure(lua.get(), spawn, 1);
  lua_setglobal(lua.get(), "spawn");
  luaL_loadstring(lua.get(), rules);
  call(0);
  lua_getglobal(lua.get(), "begin");
  lua_pushinteger(lua.get(), static_cast<lua_Integer>(seed % 65536));
  lua_pushstring(lua.get(), bug_.c_str());
  call(2);
}

void World::call(int arguments) const {
  if (lua_pcall(lua.get(), arguments, 0, 0) != 0) throw std::runtime_error(lua_tostring(lua.get(), -1));
}

int World::spawn(lua_State* lua) {
  entt::registry& registry = static_cast<World*>(lua_touserdata(lua, lua_upvalueindex(1)))->registry;
  const auto argument = [lua](int index) { return static_cast<int>(lua_tointeger(lua, index)); };
  const entt::entity monster = registry.create();
  registry.emplace<Transform>(monster, glm::vec2(argument(2), argument(3)));
  registry.emplace<Health>(monster, 4 + 4 * argument(1));
  registry.emplace<Monster>(monster, static_cast<Species>(argument(1)), argument(4));
  return 0;
}

void World::tick(const Controls& controls) {
  lua_getglobal(lua.get(), "on_step");
  call(0);
  Transform& hero = registry.get<Transform>(registry.view<Hero>().front());
  hero.velocity = 0.25F * glm::vec2(controls.right - controls.left, controls.down - controls.up);
  run_monsters(hero.position, controls.strike);
  for (auto [entity, transform] : registry.view<Transform>().each()) transform.position += transform.velocity;
}

void World::run_monsters(glm::vec2 hero, bool strikes) {
  std::vector<entt::entity> gone;
  for (auto [entity, monster, transform, health] : registry.view<Monster, Transform, Health>().each()) {
    const glm::vec2 way = hero - transform.position;
    transform.velocity = way * (monster.species == Species::bat ? 0.02F : 0.008F);
    if (strikes && glm::dot(way, way) < 36 && --health.hp == 0) {
      lua_getglobal(lua.get(), "on_kill");
      call(0);
    }
    const bool fades_early = bug_ == "fade" && entt::to_integral(entity) == 5 && monster.steps_to_live == 140;
    if (--monster.steps_to_live == 0 || health.hp == 0 || fades_early) gone.push_back(entity);
  }
  registry.destroy(gone.begin(), gone.end());
}
