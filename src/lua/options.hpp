#pragma once

#include "lua/calls.hpp"
#include "steplog/options.hpp"

namespace steplog::detail::lua {

/// Reads the arguments of `steplog.session`: the game's name, its step rate, and an optional table of
/// options. Throws `Errc::invalid_argument` for an unknown option, or for one of the wrong type.
Options options_from_arguments(lua_State* lua);

}  // namespace steplog::detail::lua
