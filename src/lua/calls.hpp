#pragma once

#include "base/text.hpp"
#include "steplog/error.hpp"
#include "steplog/lua.hpp"

// Calls between C++ and Lua. Lua may raise an error by `longjmp`, which runs no destructor. So the module's
// own code throws C++ exceptions, and those become errors of Lua only at its edge.
namespace steplog::detail::lua {

/// Says that the error of a Lua function is on top of the stack, and is to be raised as it is.
struct PendingError {};

/// Makes a function that Lua can call from one that may throw.
template <int (*function)(lua_State*)>
int guarded(lua_State* lua) {
  try {
    return function(lua);
  } catch (const PendingError&) {
  } catch (const std::exception& error) {
    luaL_where(lua, 1);
    lua_pushstring(lua, "steplog: ");
    lua_pushstring(lua, error.what());
    lua_concat(lua, 3);
  }
  return lua_error(lua);
}

/// Calls the function that lies under so many arguments, and leaves one result.
inline void call_game(lua_State* lua, int arguments) {
  if (lua_pcall(lua, arguments, 1, 0) != 0) throw PendingError{};
}

/// Does the same for one of the module's own scripts, whose error becomes an Error.
inline void call_script(lua_State* lua, int arguments) {
  if (lua_pcall(lua, arguments, 1, 0) == 0) return;
  const std::string message(lua_isstring(lua, -1) != 0 ? text_at(lua, -1) : "a script has failed");
  lua_pop(lua, 1);
  throw Error(Errc::invalid_argument, message);
}

/// Pushes one of the module's own scripts, as a function. Stacks leave out its frames, since it has no file.
inline void push_script(lua_State* lua, std::string_view source) {
  if (luaL_loadbuffer(lua, source.data(), source.size(), "=steplog") != 0) throw PendingError{};
}

inline void push_text(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}

/// LuaJIT has only doubles, so it rounds a number above 2^53.
inline void push_count(lua_State* lua, std::uint64_t count) {
  LUA_VERSION_NUM >= 503 ? lua_pushinteger(lua, static_cast<lua_Integer>(count))
                         : lua_pushnumber(lua, static_cast<lua_Number>(count));
}

[[noreturn]] inline void throw_wrong_type(lua_State* lua, int index, std::string_view subject,
                                          std::string_view wanted) {
  throw Error(Errc::invalid_argument,
              cat(subject, " must be ", wanted, "; found a value of the type ", luaL_typename(lua, index)));
}

/// These throw unless the value at `index` is of their type. `subject` is for that message.
inline std::string text_argument(lua_State* lua, int index, std::string_view subject) {
  if (lua_type(lua, index) != LUA_TSTRING) throw_wrong_type(lua, index, subject, "a string");
  return std::string(text_at(lua, index));
}
template <std::unsigned_integral T>
T count_argument(lua_State* lua, int index, std::string_view subject) {
  if (lua_type(lua, index) != LUA_TNUMBER) throw_wrong_type(lua, index, subject, "a number");
#if LUA_VERSION_NUM >= 503
  // Lua gives a seed above 2^63 as a negative integer.
  if (sizeof(T) == 8 && lua_isinteger(lua, index) != 0 && subject.ends_with("seed"))
    return static_cast<T>(lua_tointeger(lua, index));
#endif
  const lua_Number number = lua_tonumber(lua, index);
  if (!(number >= 0 && number <= std::min(0x1p53, static_cast<double>(std::numeric_limits<T>::max()))) ||
      number != std::floor(number))
    throw Error(Errc::invalid_argument,
                cat(subject, " must be a whole number in range; found ", shortest(number)));
  return static_cast<T>(number);
}

}  // namespace steplog::detail::lua
