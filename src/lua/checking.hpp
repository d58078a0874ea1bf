#pragma once

#include "lua/calls.hpp"

// What the module does when the game runs under `steplog check` or `steplog why`.
namespace steplog::detail::lua {

/// Pins the order of `pairs`, and lets the probe ask for the script's lines. It does nothing without the
/// probe.
void prepare_for_probe(lua_State* lua);

/// Pushes Lua's own `next`, which `prepare_for_probe` may have replaced.
void push_real_next(lua_State* lua);

/// Pushes the function that tracing.lua returns, or nil if the command has not asked for a trace.
void push_tracer(lua_State* lua);

}  // namespace steplog::detail::lua
