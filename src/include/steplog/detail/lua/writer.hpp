#pragma once

#include <unordered_set>

#include "steplog/detail/lua/reader.hpp"

namespace steplog::detail::lua {

/// Makes the table on top of the stack, and all that it leads to, hold what was saved.
///
/// A table that is already in the place of a saved one is filled anew and not replaced, since scripts may
/// hold it in their local variables. But one that has a name outside the state is filled only with what was
/// saved under that name.
class Writer {
 public:
  Writer(lua_State* lua, const ScriptTables& script, Role role)
      : lua_(lua), script_(script), role_(role), names_(lua, script.name), homes_(script.tables.size()) {
    lua_newtable(lua_);
    tables_ = lua_gettop(lua_);
    lua_pushvalue(lua_, -3);
    claim(0);
  }

  /// Returns what went wrong, or nothing.
  std::string write() {
    for (std::size_t table = 0; table < script_.tables.size(); ++table) choose_children(table);
    for (std::size_t table = 0; table < script_.tables.size(); ++table) {
      if (const ScriptEntry* lost = fill(table)) {
        return path_of(table) + spell_script_key(lost->key) +
               " was a function or an object that the game does not have now; if it is a global, or a field "
               "of a global or of a module, by the time that the session starts, it can be found by that "
               "name";
      }
    }
    return {};
  }

 private:
  using Kind = ScriptValue::Kind;

  [[nodiscard]] std::span<const ScriptEntry> entries_of(std::size_t table) const {
    return std::span(script_.entries).subspan(script_.tables[table].first_entry, script_.tables[table].size);
  }
  [[nodiscard]] std::string path_of(std::size_t table) const {
    return table == 0 ? std::string(script_.name)
                      : path_of(homes_[table].first) + spell_script_key(*homes_[table].second);
  }
  void push_text(std::string_view text) { lua_pushlstring(lua_, text.data(), text.size()); }
  void push_table(std::uint64_t table) { lua_rawgeti(lua_, tables_, static_cast<int>(table) + 1); }

  // Pops a value, and makes it the table of this number. If it is no table, or is taken, a new one is made.
  void claim(std::size_t table) {
    if (!lua_istable(lua_, -1) || !claimed_.insert(lua_topointer(lua_, -1)).second) {
      lua_pop(lua_, 1);
      lua_newtable(lua_);
    }
    lua_rawseti(lua_, tables_, static_cast<int>(table) + 1);
  }

  // Pushes nil for something that cannot be found.
  void push(const ScriptValue& value) {
    switch (value.kind) {
      case Kind::boolean: return lua_pushboolean(lua_, value.bits != 0 ? 1 : 0);
      case Kind::integer: return lua_pushinteger(lua_, static_cast<lua_Integer>(value.bits));
      case Kind::real:
        return lua_pushnumber(lua_, static_cast<lua_Number>(std::bit_cast<double>(value.bits)));
      case Kind::text: return push_text(value.text);
      case Kind::special: return lua_pushnil(lua_);
      case Kind::table: return push_table(value.bits);
      default: names_.push(value.text);
    }
  }

  // Pushes what the table at `index` has under `key` now.
  void push_present(int index, const ScriptValue& key) {
    push(key);
    lua_rawget(lua_, index);
  }

  void choose_children(std::size_t table) {
    push_table(table);
    for (const ScriptEntry& entry : entries_of(table)) {
      if (entry.value.kind != Kind::table || !entry.value.text.empty()) continue;
      homes_[static_cast<std::size_t>(entry.value.bits)] = {table, &entry.key};
      const std::string_view name = script_.tables[static_cast<std::size_t>(entry.value.bits)].outside_name;
      names_.push(role_ == Role::input ? "" : name);
      if (lua_isnil(lua_, -1)) {
        lua_pop(lua_, 1);
        push_present(lua_gettop(lua_), entry.key);
        if (!names_.of(-1).empty()) {
          lua_pop(lua_, 1);
          lua_pushnil(lua_);
        }
      }
      claim(static_cast<std::size_t>(entry.value.bits));
    }
    lua_pop(lua_, 1);
  }

  // Returns an entry that cannot be made, or null.
  const ScriptEntry* fill(std::size_t table) {
    push_table(table);
    const int old = lua_gettop(lua_);
    lua_pushnil(lua_);
    const int metatable = old + 1;
    lua_newtable(lua_);
    const int fresh = old + 2;
    for (const ScriptEntry& entry : entries_of(table)) {
      const bool is_metatable = entry.key.kind == Kind::special && entry.key.text == metatable_key;
      if (entry.key.kind == Kind::special && !is_metatable) continue;
      const bool is_unnamed = (entry.value.kind == Kind::function || entry.value.kind == Kind::object) &&
                              entry.value.text.empty();
      push(entry.key);
      is_unnamed ? push_present(old, entry.key) : push(entry.value);
      const bool is_made =
          is_metatable ? lua_istable(lua_, -1) : !lua_isnil(lua_, -1) && !lua_isnil(lua_, -2);
      if (!is_made || (is_unnamed && lua_isfunction(lua_, -1) != (entry.value.kind == Kind::function)))
        return &entry;
      is_metatable ? lua_replace(lua_, metatable) : lua_rawset(lua_, fresh);
      lua_settop(lua_, fresh);
    }
    lua_pushvalue(lua_, old);
    copy_entries(old, true);
    copy_entries(old, false);
    lua_setmetatable(lua_, old);
    lua_pop(lua_, 1);
    return nullptr;
  }

  // Pops a table, and sets its keys in the table at `into`, to nil or to their values.
  void copy_entries(int into, bool as_nil) {
    for_each_entry(lua_, [&] {
      if (as_nil && role_ == Role::state && lua_isuserdata(lua_, -1) != 0) return;
      lua_pushvalue(lua_, -2);
      as_nil ? lua_pushnil(lua_) : lua_pushvalue(lua_, -2);
      lua_rawset(lua_, into);
    });
    lua_pop(lua_, 1);
  }

  lua_State* lua_;
  const ScriptTables& script_;
  Role role_;
  Names names_;
  /// For each table, the table and the key that it was saved under.
  std::vector<std::pair<std::size_t, const ScriptValue*>> homes_;
  std::unordered_set<const void*> claimed_;
  /// Where on the stack the tables are listed by their numbers.
  int tables_ = 0;
};

}  // namespace steplog::detail::lua
