#include "lua/options.hpp"

#include "binding/script_session.hpp"

namespace steplog::detail::lua {
namespace {

// The option's value is on top of the stack.
template <class T>
void read_option(lua_State* lua, const std::string& subject, T& option) {
  if constexpr (std::is_same_v<T, bool>) {
    if (!lua_isboolean(lua, -1)) throw_wrong_type(lua, -1, subject, "true or false");
    option = lua_toboolean(lua, -1) != 0;
  } else if constexpr (std::is_integral_v<T>) {
    option = count_argument<T>(lua, -1, subject);
  } else if constexpr (std::is_same_v<T, Detail>) {
    option = detail_named(text_argument(lua, -1, subject));
  } else if constexpr (std::is_same_v<T, Path>) {
    option = from_utf8(text_argument(lua, -1, subject));
  } else if constexpr (std::is_same_v<T, std::string>) {
    option = text_argument(lua, -1, subject);
  } else if (!lua_istable(lua, -1)) {
    throw_wrong_type(lua, -1, subject, "a table");
  } else if constexpr (std::is_same_v<T, Pairs>) {
    for_each_entry(lua, [&] {
      read_option(lua, "each value of " + subject, option[text_argument(lua, -2, "each key of " + subject)]);
    });
  } else {
    for (int i = 1; lua_rawgeti(lua, -1, i), !lua_isnil(lua, -1); ++i, lua_pop(lua, 1))
      read_option(lua, "each element of " + subject, option.emplace_back());
    lua_pop(lua, 1);
  }
}

}  // namespace

Options options_from_arguments(lua_State* lua) {
  const std::string game = text_argument(lua, 1, "the game's name");
  const auto rate = count_argument<std::uint32_t>(lua, 2, "the steps per second");
  Options options = Options::from_environment(game, {rate, rate});
  if (lua_isnoneornil(lua, 3)) return options;
  if (!lua_istable(lua, 3)) throw_wrong_type(lua, 3, "the options", "a table");
  lua_settop(lua, 3);
  for_each_entry(lua, [&] {
    const std::string key = text_argument(lua, -2, "the name of an option");
    bool is_known = false;
    for_each_script_option(options, [&](std::string_view name, auto& option) {
      if (name == key) read_option(lua, "the option " + key, option);
      is_known = is_known || name == key;
    });
    if (!is_known)
      throw Error(Errc::invalid_argument, cat("there is no option called '", printable(key), '\''));
  });
  return options;
}

}  // namespace steplog::detail::lua
