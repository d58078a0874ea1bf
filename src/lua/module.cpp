// The Lua module. docs/lua.md describes its functions.

#include "binding/script_session.hpp"
#include "lua/checking.hpp"
#include "lua/options.hpp"
#include "lua/values.hpp"

namespace steplog::detail::lua {
namespace {

constexpr const char* session_class = "steplog.session";

void inspect_lua(BuildFacts& facts) {
#ifdef LUAJIT_VERSION
  inspect_interpreter(facts, LUAJIT_VERSION, "Lua", LUA_VERSION_NUM);
#else
  inspect_interpreter(facts, LUA_RELEASE, "Lua", LUA_VERSION_NUM);
#endif
}

struct LuaSession {
  explicit LuaSession(lua_State* caller)
      : lua(caller), impl(new SessionImpl(options_from_arguments(caller), inspect_lua)) {}

  // Gives the tracer the value at `index`, if there is a tracer.
  void trace(int index) const {
    const StackKeeper keeper(lua);
    lua_pushvalue(lua, index);
    tracer.push();
    if (lua_isnil(lua, -1)) return;
    lua_insert(lua, -2);
    call_script(lua, 1);
  }

  void copy(Input& value) {
    const std::optional<Error> problem = value.copy();
    if (problem && impl->recording() && !std::exchange(has_warned, true))
      print_message(cat("a replay will not be able to make this input or capture: ", problem->what()));
  }

  /// The coroutine of the call that is running.
  lua_State* lua;
  State state{lua};
  Input input{lua};
  Kept tracer{lua};
  ScriptSession impl;
  bool has_warned = false;
};

LuaSession*& slot_of_session(lua_State* lua) {
  void* slot = luaL_testudata(lua, 1, session_class);
  if (slot == nullptr)
    throw Error(Errc::misuse, "call a session's functions with a colon, as in session:running()");
  return *static_cast<LuaSession**>(slot);
}

LuaSession& session_of(lua_State* lua) {
  LuaSession* session = slot_of_session(lua);
  if (session == nullptr) throw Error(Errc::misuse, "the session is closed");
  session->lua = lua;
  return *session;
}

void set_count(lua_State* lua, const char* key, std::uint64_t count) {
  push_count(lua, count);
  lua_setfield(lua, -2, key);
}

void set_text(lua_State* lua, const char* key, std::string_view text) {
  push_text(lua, text);
  lua_setfield(lua, -2, key);
}

int push_result(lua_State* lua, const std::optional<Result>& result) {
  if (!result) return lua_pushnil(lua), 1;
  lua_newtable(lua);
  set_text(lua, "verdict", to_string(result->verdict));
  set_count(lua, "exit_code", static_cast<std::uint64_t>(result->exit_code()));
  set_text(lua, "message", result->message);
  if (result->step) set_count(lua, "step", *result->step);
  set_count(lua, "steps_checked", result->steps_checked);
  set_count(lua, "hashes_checked", result->hashes_checked);
  lua_newtable(lua);
  for (int i = 0; const std::string& field : result->fields) {
    push_text(lua, field);
    lua_rawseti(lua, -2, ++i);
  }
  lua_setfield(lua, -2, "fields");
  return 1;
}

int push_flag(lua_State* lua, bool flag) { return lua_pushboolean(lua, flag ? 1 : 0), 1; }

int seed(lua_State* lua) { return push_count(lua, session_of(lua).impl->options().seed), 1; }
int running(lua_State* lua) { return push_flag(lua, session_of(lua).impl->running()); }
int replaying(lua_State* lua) { return push_flag(lua, session_of(lua).impl->replaying()); }
int recording(lua_State* lua) { return push_flag(lua, session_of(lua).impl->recording()); }
int next_index(lua_State* lua) { return push_count(lua, session_of(lua).impl->clock().index()), 1; }
int blend(lua_State* lua) { return lua_pushnumber(lua, session_of(lua).impl->clock().blend()), 1; }
int divergence(lua_State* lua) { return push_result(lua, session_of(lua).impl->divergence()); }

int tags(lua_State* lua) {
  const Pairs& all = session_of(lua).impl->options().tags;
  lua_newtable(lua);
  for (const auto& [key, value] : all) set_text(lua, key.c_str(), value);
  return 1;
}

int recording_error(lua_State* lua) {
  const std::optional<Error> error = session_of(lua).impl->error();
  error ? push_text(lua, error->what()) : lua_pushnil(lua);
  return 1;
}

int hash_of(lua_State* lua) {
  const auto hash = session_of(lua).impl->hash_of(count_argument<std::uint64_t>(lua, 2, "the step"));
  hash ? push_text(lua, hex(*hash)) : lua_pushnil(lua);
  return 1;
}

int start(lua_State* lua) {
  LuaSession& session = session_of(lua);
  const StateRef state = session.state.take(2, lua_isnoneornil(lua, 3) || lua_toboolean(lua, 3) != 0);
  session.state.take_names(2);
  session.trace(2);
  session.impl->start(state);
  return 0;
}

int offer_elapsed(lua_State* lua) {
  LuaSession& session = session_of(lua);
  if (lua_type(lua, 2) != LUA_TNUMBER) throw_wrong_type(lua, 2, "the elapsed seconds", "a number");
  return push_count(lua, session.impl->offer_elapsed(elapsed_nanoseconds(lua_tonumber(lua, 2))).steps), 1;
}

int begin_step(lua_State* lua) {
  LuaSession& session = session_of(lua);
  lua_settop(lua, 3);
  const StateRef before = lua_isnil(lua, 3) ? StateRef() : session.state.take(3);
  session.input.take(2);
  if (!session.impl->replaying()) session.copy(session.input);
  LastCall last_call = nullptr;
  const Step step =
      session.impl->begin_step(session.input.ref(), last_call, lua_isnil(lua, 3) ? nullptr : &before);
  if (last_call != nullptr) last_call();
  session.input.push();
  push_count(lua, step.index);
  session.trace(-1);
  return 2;
}

int end_step(lua_State* lua) {
  LuaSession& session = session_of(lua);
  const StateRef state = session.state.take(2);
  session.trace(2);
  session.impl->end_step(state);
  return 0;
}

int capture(lua_State* lua) {
  LuaSession& session = session_of(lua);
  const std::string name = text_argument(lua, 2, "the capture's name");
  if (!lua_isfunction(lua, 3)) throw_wrong_type(lua, 3, "what reads the value", "a function");
  Input value(lua);
  session.impl->capture(name, value.ref(), [&] {
    lua_pushvalue(lua, 3);
    call_game(lua, 0);
    value.take(-1);
    session.copy(value);
  });
  return value.push(), 1;
}

int mark(lua_State* lua) { return session_of(lua).impl->mark(text_argument(lua, 2, "the name")), 0; }
int set_can_save(lua_State* lua) { return session_of(lua).impl->set_can_save(lua_toboolean(lua, 2) != 0), 0; }

int save_log(lua_State* lua) {
  const std::optional<Error> error =
      session_of(lua).impl->save_log(from_utf8(text_argument(lua, 2, "the path")));
  if (!error) return push_flag(lua, true);
  lua_pushnil(lua);
  push_text(lua, error->what());
  return 2;
}

int rewind_to(lua_State* lua) {
  LuaSession& session = session_of(lua);
  return session.impl->rewind(count_argument<std::uint64_t>(lua, 2, "the step"), session.state.take(3)), 0;
}

int seek(lua_State* lua) {
  LuaSession& session = session_of(lua);
  return session.impl->seek(count_argument<std::uint64_t>(lua, 2, "the step"), session.state.take(3, true)),
         0;
}

int finish(lua_State* lua) {
  LuaSession& session = session_of(lua);
  const StateRef last = lua_isnoneornil(lua, 2) ? StateRef() : session.state.take(2);
  return push_result(lua, session.impl->finish(last.object != nullptr ? &last : nullptr));
}

int close_session(lua_State* lua) {
  if (slot_of_session(lua) != nullptr) session_of(lua);
  delete std::exchange(slot_of_session(lua), nullptr);
  return 0;
}

int open_session(lua_State* lua) {
  auto session = std::make_unique<LuaSession>(lua);
  push_tracer(lua);
  session->tracer.pop();
  *static_cast<LuaSession**>(lua_newuserdata(lua, sizeof(LuaSession*))) = session.release();
  luaL_setmetatable(lua, session_class);
  return 1;
}

int hash_table(lua_State* lua) {
  State state(lua);
  const StateRef table = state.take(1);
  if (!state.has_names()) state.take_names(1);
  return push_text(lua, hex(table.functions->hash(table.object, *std::make_unique<HashStream>(), nullptr))),
         1;
}

int open_module(lua_State* lua) {
#define STEPLOG_METHOD(name) \
  luaL_Reg { #name, guarded < name> }
  // clang-format off
  static constexpr std::array methods{
      STEPLOG_METHOD(seed), STEPLOG_METHOD(tags), STEPLOG_METHOD(running), STEPLOG_METHOD(replaying),
      STEPLOG_METHOD(recording), STEPLOG_METHOD(next_index), STEPLOG_METHOD(blend), STEPLOG_METHOD(divergence),
      STEPLOG_METHOD(hash_of), STEPLOG_METHOD(start), STEPLOG_METHOD(offer_elapsed), STEPLOG_METHOD(begin_step),
      STEPLOG_METHOD(end_step), STEPLOG_METHOD(capture), STEPLOG_METHOD(mark), STEPLOG_METHOD(set_can_save),
      STEPLOG_METHOD(save_log), STEPLOG_METHOD(seek), STEPLOG_METHOD(finish), luaL_Reg{"rewind", guarded<rewind_to>},
      luaL_Reg{"error", guarded<recording_error>}, luaL_Reg{nullptr, nullptr}};
  // clang-format on
#undef STEPLOG_METHOD
  static constexpr std::array functions{luaL_Reg{"session", guarded<open_session>},
                                        luaL_Reg{"hash_state", guarded<hash_table>},
                                        luaL_Reg{nullptr, nullptr}};
  prepare_for_probe(lua);
  luaL_newmetatable(lua, session_class);
  lua_pushcfunction(lua, guarded<close_session>);
  lua_setfield(lua, -2, "__gc");
  lua_newtable(lua);
  luaL_setfuncs(lua, methods.data(), 0);
  lua_setfield(lua, -2, "__index");
  lua_newtable(lua);
  luaL_setfuncs(lua, functions.data(), 0);
  set_text(lua, "version", library_version());
  return 1;
}

}  // namespace
}  // namespace steplog::detail::lua

extern "C" [[gnu::visibility("default")]] int luaopen_steplog(lua_State* lua) {
  return steplog::detail::lua::guarded<steplog::detail::lua::open_module>(lua);
}
