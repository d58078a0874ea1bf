#include "lua/checking.hpp"

#include "binding/script_session.hpp"
#include "lua/scripts.hpp"

namespace steplog::detail::lua {
namespace {

constexpr const char* real_next_key = "steplog.next";

// The coroutine whose calls the probe is told of, on the thread that has loaded the module.
thread_local lua_State* asked_coroutine = nullptr;
// LOVE names a file from the game's folder.
thread_local std::string source_folder;

std::string stack_of(lua_State* lua, int first_level) {
  constexpr int most_levels = 24;
  std::string stack;
  lua_Debug call{};
  for (int level = first_level; level < most_levels && lua_getstack(lua, level, &call) != 0; ++level) {
    if (lua_getinfo(lua, "Sln", &call) == 0 || call.source[0] != '@') continue;
    const char* function = call.name != nullptr    ? call.name
                           : call.linedefined == 0 ? "the main chunk"
                                                   : "a function";
    stack += cat('\t', call.source[1] != '/' ? source_folder : "", call.source + 1, '\t', call.currentline,
                 '\t', function);
  }
  return stack;
}

const char* lua_stack(const char* /*kind*/) {
  thread_local std::string stack;
  stack = asked_coroutine != nullptr ? stack_of(asked_coroutine, 0) : "";
  return stack.c_str();
}

int push_stack_from(lua_State* lua) {
  push_text(lua, stack_of(lua, count_argument<std::uint8_t>(lua, 1, "the level")));
  return 1;
}

int push_order_variant(lua_State* lua) {
  const std::string function = text_argument(lua, 1, "the function");
  lua_State* outer = std::exchange(asked_coroutine, lua);
  const std::uint64_t variant = probe_variant("order", function.c_str());
  asked_coroutine = outer;
  push_count(lua, variant);
  return 1;
}

void run(lua_State* lua, std::string_view source) {
  push_script(lua, source);
  call_script(lua, 0);
}

// Code that LuaJIT has compiled calls no hook, and keeps no stack that can be read.
void prepare_for_stacks(lua_State* lua) {
  run(lua,
      "local jit, love = rawget(_G, 'jit'), rawget(_G, 'love') "
      "if jit then jit.off() jit.flush() end return love and love.filesystem.getSource() .. '/' or ''");
  source_folder = text_at(lua, -1);
  lua_pop(lua, 1);
}

int forget_coroutine(lua_State* /*lua*/) {
  asked_coroutine = nullptr;
  return 0;
}

// Keeps the running coroutine until Lua is closed.
void ask_this_coroutine(lua_State* lua) {
  asked_coroutine = lua;
  lua_newuserdata(lua, 1);
  lua_newtable(lua);
  lua_pushcfunction(lua, forget_coroutine);
  lua_setfield(lua, -2, "__gc");
  lua_pushthread(lua);
  lua_setfield(lua, -2, "coroutine");
  lua_setmetatable(lua, -2);
  luaL_ref(lua, LUA_REGISTRYINDEX);
}

}  // namespace

void prepare_for_probe(lua_State* lua) {
  const StackKeeper keeper(lua);
  lua_getglobal(lua, "next");
  lua_setfield(lua, LUA_REGISTRYINDEX, real_next_key);
  const ProbeUse use = give_probe(lua_stack);
  if (use == ProbeUse::none) return;
  // Lua 5.4 seeds it from the time and from an address, so it would show as those two causes.
  if (LUA_VERSION_NUM >= 504) run(lua, cat("math.randomseed(", probe_variant("entropy", "math.random"), ')'));
  push_script(lua, key_order_lua);
  lua_pushcfunction(lua, guarded<push_order_variant>);
  call_script(lua, 1);
  if (use != ProbeUse::asks_for_stacks) return;
  prepare_for_stacks(lua);
  ask_this_coroutine(lua);
}

void push_real_next(lua_State* lua) { lua_getfield(lua, LUA_REGISTRYINDEX, real_next_key); }

void push_tracer(lua_State* lua) {
  const std::optional<std::string> request = get_environment(script_trace_variable);
  if (!request) return lua_pushnil(lua);
  unset_environment(script_trace_variable);
  prepare_for_stacks(lua);
  push_script(lua, tracing_lua);
  push_text(lua, *request);
  lua_pushcfunction(lua, guarded<push_stack_from>);
  push_real_next(lua);
  call_script(lua, 3);
}

}  // namespace steplog::detail::lua
