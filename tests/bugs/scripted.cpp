// Games whose state lies in Lua tables, which tell no addresses. Comments mark their lines as in lines.cpp.

#if STEPLOG_HAS_LUA

#include <cstdlib>
#include <ctime>
#include <lua.hpp>
#include <steplog/lua.hpp>

#include "bugs/game.hpp"

namespace {

lua_Integer toll = 0;

int toll_of_setting(lua_State* lua) {
  lua_pushinteger(lua, toll);  // read: scripted_toll
  return 1;
}

int toll_of_day(lua_State* lua) {
  const std::time_t opening = 946'857'600;
  lua_pushinteger(lua, std::localtime(&opening)->tm_hour < 5 ? 1 : 9);  // parts: scripted_zone
  return 1;
}

template <lua_CFunction find_toll>
struct Caravan : SmallGame {
  explicit Caravan(std::uint64_t seed) : SmallGame(seed) {
    toll = std::getenv("STEPLOG_TEST_TOLL") != nullptr ? 7 : 2;
    lua_register(lua.get(), "toll", find_toll);
    (void)luaL_dostring(lua.get(),
                        "G = {gold = 1000, day = 0} function tick() G.day = G.day + 1 if G.day > 20 then "
                        "G.gold = G.gold - toll() end end");
  }
  void update(const Step& /*step*/, const Pad& /*pad*/) {
    lua_getglobal(lua.get(), "tick");
    lua_call(lua.get(), 0, 0);
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(steplog::lua_table(lua.get(), "G"));
  }

  std::shared_ptr<lua_State> lua{luaL_newstate(), lua_close};
};
ADD_GAME(scripted_toll, Caravan<toll_of_setting>);
ADD_GAME(scripted_zone, Caravan<toll_of_day>);

}  // namespace

#endif
