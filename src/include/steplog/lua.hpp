#pragma once

// Makes the tables of a Lua script part of a state. It works with Lua 5.4 and LuaJIT, and the game links
// either itself. docs/state.md has an example.

#include "steplog/detail/lua/writer.hpp"
#include "steplog/visitor.hpp"

namespace steplog {
namespace detail {

namespace lua {

/// Takes off Lua's stack whatever is pushed while it lasts.
class StackKeeper {
 public:
  explicit StackKeeper(lua_State* lua) : lua_(lua), top_(lua_gettop(lua)) {}
  StackKeeper(const StackKeeper&) = delete;
  StackKeeper& operator=(const StackKeeper&) = delete;
  ~StackKeeper() { lua_settop(lua_, top_); }

 private:
  lua_State* lua_;
  int top_;
};

/// Visits the table that `push()` pushes, as one value called `name`.
template <class Push>
void visit_table(lua_State* lua, const char* name, Role role, Visitor& visitor, const Push& push) {
  if (!engine_of(visitor).reads_values) return;
  constexpr int stack_slots = 24;
  if (lua_checkstack(lua, stack_slots) == 0) return visitor.fail("Lua's stack is full");
  const StackKeeper keeper(lua);
  push();
  if (!lua_istable(lua, -1)) return visitor.fail(std::string("Lua has no global table called ") + name);
  ScriptTables script{name};
  std::optional<Reader> reader;
  if (!visitor.loading()) reader.emplace(lua, script, role, engine_of(visitor).notes_addresses);
  if (reader && reader->has_met_cdata())
    return visitor.fail(std::string(name) + " holds FFI data, which cannot be hashed");
  engine_of(visitor).value(name, {&script, &script_tables_functions});
  if (!visitor.loading() || script.tables.empty()) return;
  if (const std::string problem = Writer(lua, script, role).write(); !problem.empty()) visitor.fail(problem);
}

}  // namespace lua

class LuaTable {
 public:
  static constexpr bool steplog_spreads = true;

  LuaTable(lua_State* lua, const char* name) : lua_(lua), name_(name) {}

  [[nodiscard]] const void* steplog_viewed() const { return lua_; }

  void visit(Visitor& visitor) const {
    lua::visit_table(lua_, name_, lua::Role::embedded, visitor, [this] {
      lua::push_globals(lua_);
      lua_pushstring(lua_, name_);
      lua_rawget(lua_, -2);
    });
  }

 private:
  lua_State* lua_;
  const char* name_;
};

}  // namespace detail

/// Stands for the global table called `name`, with all the tables that it leads to: `ar(steplog::lua_table(L,
/// "G"))`. Reports name its entries as in `G.quests.slayer.have` and `G.waves[3]`, whatever name the archive
/// is given for it.
///
/// Keys and types are data, and their order does not matter. Tables may be shared and may form cycles. A
/// function, a userdata or a metatable is hashed by its name, if it is a global or a module or a field of one
/// when the state is first walked. Loading finds it by that name; one without a name must already be in its
/// place. Local variables and upvalues are not part of the state.
///
/// It runs no Lua code. `name` must last as long as the result, which may also be a whole state.
inline detail::LuaTable lua_table(lua_State* lua, const char* name) { return {lua, name}; }

}  // namespace steplog
