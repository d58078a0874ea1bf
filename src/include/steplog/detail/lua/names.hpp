#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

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

/// Pushes the registry's table of this key. Returns true if it had to be made.
inline bool push_kept_table(lua_State* lua, const char* key) {
  lua_getfield(lua, LUA_REGISTRYINDEX, key);
  if (!lua_isnil(lua, -1)) return false;
  lua_pop(lua, 1);
  lua_newtable(lua);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, LUA_REGISTRYINDEX, key);
  return true;
}

/// The names of the functions, tables and other objects that are a global or a module, or a field of one.
///
/// They are taken when the state is first walked, and are then kept. So a global variable that later holds
/// one function and then another is a name for neither.
///
/// A recording comes from a stranger, and may put whatever has a name into the state. So C functions, such as
/// `os.execute`, and the libraries of Lua and of LOVE have none.
class Names {
 public:
  /// The table on top of the stack is the state, whose own fields are no names. This pushes a table of its
  /// own, which leads from each name to its object, and back.
  Names(lua_State* lua, std::string_view state_name) : lua_(lua), table_(lua_gettop(lua) + 1) {
    const void* state = lua_topointer(lua_, -1);
    if (!push_kept_table(lua_, key_for(state_name).c_str())) return;
    push_globals(lua_);
    const void* globals = lua_topointer(lua_, -1);
    lua_getfield(lua_, LUA_REGISTRYINDEX, "_LOADED");
    for (int scope = 0; scope < 2; ++scope, lua_pop(lua_, 1)) {
      if (lua_istable(lua_, -1)) add_entries("", state, globals);
    }
  }

  /// Returns the key in the registry under which the names for a state are kept.
  static std::string key_for(std::string_view state_name) {
    return std::string("steplog.names.").append(state_name);
  }

  /// Returns the name of the value at `index`, or nothing. The text lasts as long as the Lua state.
  [[nodiscard]] std::string_view of(int index) const {
    lua_pushvalue(lua_, index);
    lua_rawget(lua_, table_);
    const std::string_view name = lua_isnil(lua_, -1) ? std::string_view() : text_at(lua_, -1);
    lua_pop(lua_, 1);
    return name;
  }
  /// Pushes the object of this name, or nil.
  void push(std::string_view name) const {
    lua_pushlstring(lua_, name.data(), name.size());
    lua_rawget(lua_, table_);
  }

 private:
  static bool is_standard_library(std::string_view name) {
    constexpr std::array<std::string_view, 14> libraries{"_G",      "bit",    "coroutine", "debug", "ffi",
                                                         "io",      "jit",    "love",      "math",  "os",
                                                         "package", "string", "table",     "utf8"};
    return std::find(libraries.begin(), libraries.end(), name.substr(0, name.find('.'))) != libraries.end();
  }

  void add_entries(const std::string& prefix, const void* state, const void* globals) {
    for_each_entry(lua_, [&] {
      const void* object = lua_topointer(lua_, -1);
      if (lua_type(lua_, -2) != LUA_TSTRING || lua_type(lua_, -1) < LUA_TTABLE || object == state) return;
      const std::string name = prefix + std::string(text_at(lua_, -2));
      if (lua_iscfunction(lua_, -1) != 0 || is_standard_library(name)) return;
      add(name);
      if (prefix.empty() && lua_istable(lua_, -1) && object != globals)
        add_entries(name + '.', state, globals);
    });
  }

  // Of several names, the same one must win in every run.
  void add(std::string_view name) {
    const auto rank = [](std::string_view text) {
      return std::pair(text.find('.') != std::string_view::npos, text);
    };
    push(name);
    const bool is_taken = !lua_isnil(lua_, -1);  // By a module of the same name.
    lua_pop(lua_, 1);
    if (is_taken) return;
    lua_pushlstring(lua_, name.data(), name.size());
    lua_pushvalue(lua_, -2);
    lua_rawset(lua_, table_);
    if (!of(-1).empty() && rank(of(-1)) < rank(name)) return;
    lua_pushvalue(lua_, -1);
    lua_pushlstring(lua_, name.data(), name.size());
    lua_rawset(lua_, table_);
  }

  lua_State* lua_;
  int table_;
};

}  // namespace steplog::detail::lua
