#pragma once

#include <string_view>

// The parts of the module that are written in Lua. The build embeds them from the files beside this one.
namespace steplog::detail::lua {

extern const std::string_view inputs_lua;
extern const std::string_view key_order_lua;
extern const std::string_view names_lua;
extern const std::string_view tracing_lua;

}  // namespace steplog::detail::lua
