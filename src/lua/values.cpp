#include "lua/values.hpp"

#include "binding/script_session.hpp"
#include "lua/checking.hpp"
#include "lua/scripts.hpp"

namespace steplog::detail::lua {
namespace {

// Pushes a value that does not come from a table of Lua's, but from an input script or a game in another
// language.
void push_plain(lua_State* lua, const Field& field, FieldSource& source) {
  if (lua_checkstack(lua, 4) == 0) source.fail(field, "Lua's stack is full");
  if (field.tag() == Tag::boolean) return lua_pushboolean(lua, field.bits() != 0 ? 1 : 0);
  if (is_scalar(field.tag()) && (is_float(field.tag()) || LUA_VERSION_NUM < 503))
    return lua_pushnumber(lua, field.real());
  if (is_signed_integer(field.tag()))
    return lua_pushinteger(lua, static_cast<lua_Integer>(field.signed_value()));
  if (is_scalar(field.tag())) return push_count(lua, field.bits());
  if (field.tag() == Tag::text) return push_text(lua, field.text());
  if (field.tag() == Tag::choice) return push_plain(lua, field.first(), source);
  if (field.tag() != Tag::structure && !is_sequence(field.tag())) return lua_pushnil(lua);
  source.charge(field, field.size() + 1, sizeof(ScriptEntry));
  lua_newtable(lua);
  for (std::uint64_t index = 0; const Field& child : field.children()) {
    field.tag() == Tag::structure ? push_text(lua, child.node().name) : push_count(lua, ++index);
    push_plain(lua, child, source);
    lua_rawset(lua, -3);
  }
}

}  // namespace

State::State(lua_State* const& lua)
    : table_(lua), visited_{&table_, [](void* object, Visitor& visitor) {
                              const Kept& table = *static_cast<const Kept*>(object);
                              visit_table(table.lua(), "state", Role::state, visitor,
                                          [&table] { table.push(); });
                            }} {}

void State::take_names(int index) const {
  lua_State* lua = table_.lua();
  const StackKeeper keeper(lua);
  lua_pushnil(lua);
  lua_setfield(lua, LUA_REGISTRYINDEX, Names::key_for("state").c_str());
  push_script(lua, names_lua);
  lua_pushvalue(lua, index);
  const Names usual(lua, "state");
  lua_pushvalue(lua, -1);
  lua_setfield(lua, LUA_REGISTRYINDEX, Names::key_for("input").c_str());
  lua_insert(lua, -2);
  push_real_next(lua);
  call_script(lua, 3);
}

bool State::has_names() const {
  const StackKeeper keeper(table_.lua());
  lua_getfield(table_.lua(), LUA_REGISTRYINDEX, Names::key_for("state").c_str());
  return !lua_isnil(table_.lua(), -1);
}

StateRef State::take(int index, bool is_loadable) {
  if (!lua_istable(table_.lua(), index)) throw_wrong_type(table_.lua(), index, "the state", "a table");
  table_.set(index);
  const LoadFunction load = [](void* object, Loader& loader, const Field& from, Fit fit,
                               std::uint64_t budget) {
    load_visited_state(*static_cast<const VisitedValue*>(object), loader, from, fit, budget);
  };
  return {.object = &visited_,
          .functions = &visited_state_functions,
          .load = is_loadable ? load : nullptr,
          .may_last = true,
          .identity = lua_topointer(table_.lua(), index)};
}

void Input::take(int index) {
  example_.set(index);
  value_.set(index);
  is_default_ = false;
}

std::optional<Error> Input::copy() {
  try {
    encode(this, encoder_, encoded_, Fields::all);
    Loader loader;
    load(this, loader, shapes_.open(encoded_), Fit::exact, default_max_snapshot_bytes);
    return std::nullopt;
  } catch (const Error& error) {
    example_.push();
    value_.pop();
    return error;
  }
}

void Input::push() {
  if (std::exchange(is_default_, false)) {
    call_with_example("default", 0);
    value_.pop();
  }
  value_.push();
}

InputRef Input::ref() {
  static constexpr InputRef::Functions functions = script_input_functions(
      encode, load, [](void* object) { static_cast<Input*>(object)->is_default_ = true; });
  return {this, &functions};
}

void Input::call_with_example(const char* function, int arguments) {
  lua_State* lua = value_.lua();
  push_script(lua, inputs_lua);
  call_script(lua, 0);
  lua_getfield(lua, -1, function);
  lua_replace(lua, -2);
  lua_insert(lua, -1 - arguments);
  example_.push();
  call_script(lua, arguments + 1);
}

void Input::visit(void* object, Visitor& visitor) {
  const Kept& value = static_cast<const Input*>(object)->value_;
  visit_table(value.lua(), "input", Role::input, visitor, [&value] { value.push(); });
}

void Input::encode(const void* object, Encoder& encoder, Value& into, Fields fields) {
  auto& input = *static_cast<Input*>(const_cast<void*>(object));
  lua_State* lua = input.value_.lua();
  const StackKeeper keeper(lua);
  input.push();
  if (lua_istable(lua, -1)) return encode_visited_input({&input, visit}, encoder, into, fields);
  encoder.build(into, [&] {
    if (lua_isnil(lua, -1)) return encoder.on_null();
    if (lua_isboolean(lua, -1)) return encoder.on_number(lua_toboolean(lua, -1) != 0);
    if (lua_type(lua, -1) == LUA_TSTRING) return encoder.on_text(text_at(lua, -1));
    if (lua_type(lua, -1) != LUA_TNUMBER) throw_wrong_type(lua, -1, "an input", "a table or a plain value");
#if LUA_VERSION_NUM >= 503
    if (lua_isinteger(lua, -1) != 0) return encoder.on_number(std::int64_t{lua_tointeger(lua, -1)});
#endif
    encoder.on_number(double{lua_tonumber(lua, -1)});
  });
}

void Input::load(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
  auto& input = *static_cast<Input*>(object);
  lua_State* lua = input.value_.lua();
  const StackKeeper keeper(lua);
  input.is_default_ = false;
  if (from.node().mark == Mark::dynamic) {
    lua_newtable(lua);
    input.value_.pop();
    return load_visited_input({&input, visit}, loader, from, fit, budget);
  }
  loader.source().begin(from, fit, budget);
  push_plain(lua, from, loader.source());
  if (lua_istable(lua, -1)) input.call_with_example("completed", 1);
  input.value_.pop();
}

}  // namespace steplog::detail::lua
