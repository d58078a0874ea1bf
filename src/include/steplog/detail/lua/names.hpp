#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

// A game that compiles Lua as C++ includes lua.h itself, before this.
#ifndef LUA_VERSION_NUM
#include <lua.hpp>
#endif

namespace steplog::detail::lua {

inline std::string_view text_at(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return {text, size};
}

inline void push_globals(lua_State* lua) {
#if LUA_VERSION_NUM >= 502
  lua_pushglobaltable(lua);
#else
  lua_pushvalue(lua, LUA_GLOBALSINDEX);
#endif
}

/// Calls `use()` for each entry of the table on top of the stack, with the key and the value pushed.
template <class Use>
void for_each_entry(lua_State* lua, const Use& use) {
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) use();
}

/// Calls `use(outer, inner)` with each function, table or other object on top of the stack that has a name:
/// those that are a global or a module, or a field of one. `inner` is then empty, or is the name of that
/// field.
///
/// It does not look into the table at `state`, whose fields change as the game runs.
template <class Use>
void for_each_named(lua_State* lua, const void* state, const Use& use) {
  const auto has_name = [lua] { return lua_type(lua, -2) == LUA_TSTRING && lua_type(lua, -1) >= LUA_TTABLE; };
  push_globals(lua);
  const void* globals = lua_topointer(lua, -1);
  lua_getfield(lua, LUA_REGISTRYINDEX, "_LOADED");
  for (int scope = 0; scope < 2; ++scope, lua_pop(lua, 1)) {
    if (!lua_istable(lua, -1)) continue;
    for_each_entry(lua, [&] {
      if (!has_name()) return;
      const std::string_view outer = text_at(lua, -2);
      use(outer, std::string_view());
      if (!lua_istable(lua, -1) || lua_topointer(lua, -1) == state || lua_topointer(lua, -1) == globals)
        return;
      for_each_entry(lua, [&] {
        if (has_name()) use(outer, text_at(lua, -2));
      });
    });
  }
}

inline std::string full_name(std::string_view outer, std::string_view inner) {
  return inner.empty() ? std::string(outer) : std::string(outer).append(".").append(inner);
}

/// Finds the names of the things that are no data. It looks for them only when the first is asked for.
class Names {
 public:
  Names(lua_State* lua, const void* state) : lua_(lua), state_(state) {}

  /// The result is empty if there is no name, and lasts as long as this object.
  std::string_view of(const void* object) {
    if (!has_looked_) look();
    const auto found = names_.find(object);
    if (found == names_.end()) return {};
    Name& name = found->second;
    if (name.full.empty()) name.full = full_name(name.outer, name.inner);
    return name.full;
  }

 private:
  struct Name {
    std::string_view outer;
    std::string_view inner;
    std::string full{};
  };

  // Of several names, the same one must win in every run.
  void look() {
    has_looked_ = true;
    for_each_named(lua_, state_, [this](std::string_view outer, std::string_view inner) {
      Name& name = names_.try_emplace(lua_topointer(lua_, -1), Name{outer, inner}).first->second;
      if (std::tuple(!inner.empty(), outer, inner) < std::tuple(!name.inner.empty(), name.outer, name.inner))
        name = {outer, inner};
    });
  }

  lua_State* lua_;
  const void* state_;
  bool has_looked_ = false;
  std::unordered_map<const void*, Name> names_;
};

}  // namespace steplog::detail::lua
