#pragma once

#include <bit>
#include <cmath>
#include <map>
#include <unordered_map>

#include "steplog/detail/lua/names.hpp"
#include "steplog/detail/visit/script_tables.hpp"

namespace steplog::detail::lua {

inline constexpr std::string_view metatable_key = "(metatable)";

/// What a table is to steplog.
enum class Role {
  /// A part of the state of a game in C++.
  embedded,
  /// The whole state of a game in Lua. Its userdata is left out, since that is mostly images and sounds,
  /// which a replay does not make.
  state,
  /// It is always loaded into new tables.
  input,
};

/// Finds where the table on top of the stack keeps its values, for a debugger. Lua's API does not tell, so
/// this knows how Lua 5.4 lays a table out, and finds nothing in any other version.
class Addresses {
 public:
  explicit Addresses([[maybe_unused]] lua_State* lua) {
#if LUA_VERSION_NUM == 504
    table_ = load_bytes<Table>(lua_topointer(lua, -1));
    for (const Node& node : std::span(table_.nodes, std::size_t{1} << table_.node_bits)) {
      if ((node.type & 0xfU) != LUA_TNIL) nodes_[{node.key_type & 0xfU, node.key}] = &node;
    }
#endif
  }

  /// The key and the value of `entry` are on top of the stack.
  [[nodiscard]] const void* of(lua_State* lua, const ScriptEntry& entry) const {
    const bool is_text = entry.key.kind == ScriptValue::Kind::text;
    if (LUA_VERSION_NUM != 504 || sizeof(void*) != 8 ||
        (!is_text && entry.key.kind != ScriptValue::Kind::integer))
      return nullptr;
    const auto found =
        is_text ? nodes_.find({LUA_TSTRING, reinterpret_cast<std::uintptr_t>(lua_topointer(lua, -2))})
                : nodes_.find({LUA_TNUMBER, entry.key.bits});
    if (found == nodes_.end() && is_text) return nullptr;
    const Slot* slot = found != nodes_.end() ? reinterpret_cast<const Slot*>(found->second)
                                             : table_.array + (entry.key.bits - 1);
    // True and false are two types.
    if (entry.value.kind == ScriptValue::Kind::boolean) return &slot->type;
    return slot->value == entry.value.bits ? slot : nullptr;
  }

 private:
  struct Slot {
    std::uint64_t value;
    std::uint8_t type;
  };
  struct Node {
    std::uint64_t value;
    std::uint8_t type, key_type;
    int next;
    std::uint64_t key;
  };
  struct Table {
    void* next;
    std::uint8_t type, color, flags, node_bits;
    unsigned array_limit;
    const Slot* array;
    const Node* nodes;
  };

  Table table_{};
  std::map<std::pair<unsigned, std::uint64_t>, const Node*> nodes_;
};

/// Lists the table on top of the stack, and all that it leads to. It runs no Lua code and does not recurse.
/// The texts in the list last as long as this object, if Lua does not run meanwhile.
class Reader {
 public:
  Reader(lua_State* lua, ScriptTables& into, Role role, bool with_addresses)
      : lua_(lua), script_(into), role_(role), names_(lua, into.name) {
    // The queue is kept, so that a step leaves nothing for the garbage collector.
    push_kept_table(lua_, "steplog.queue");
    queue_ = lua_gettop(lua_);
    number_table(-3);
    for (std::size_t table = 0; table < script_.tables.size(); ++table) {
      const int slot = static_cast<int>(table) + 1;
      lua_rawgeti(lua_, queue_, slot);
      read_table(table, with_addresses ? std::optional<Addresses>(lua_) : std::nullopt);
      lua_pop(lua_, 1);
      lua_pushboolean(lua_, 0);
      lua_rawseti(lua_, queue_, slot);
    }
  }

  /// Whether it met a value of LuaJIT's FFI, which cannot be read.
  [[nodiscard]] bool has_met_cdata() const { return has_met_cdata_; }

 private:
  using Kind = ScriptValue::Kind;

  std::size_t number_table(int index) {
    const auto [known, is_new] = numbers_.try_emplace(lua_topointer(lua_, index), script_.tables.size());
    if (is_new) {
      script_.tables.emplace_back();
      lua_pushvalue(lua_, index);
      lua_rawseti(lua_, queue_, static_cast<int>(script_.tables.size()));
    }
    return known->second;
  }

  void read_table(std::size_t table, const std::optional<Addresses>& addresses) {
    const std::size_t first = script_.entries.size();
    for_each_entry(lua_, [&] {
      if (role_ == Role::state && lua_isuserdata(lua_, -1) != 0) return;
      ScriptEntry entry{read_value(-2, true), read_value(-1, false)};
      if (addresses) entry.address = addresses->of(lua_, entry);
      script_.entries.push_back(entry);
    });
    if (lua_getmetatable(lua_, -1) != 0) {
      const std::string_view name = names_.of(-1);
      const ScriptValue value =
          name.empty() ? read_value(-1, false) : ScriptValue{Kind::named_table, 0, name};
      script_.entries.push_back({{Kind::special, 0, metatable_key}, value});
      lua_pop(lua_, 1);
    }
    script_.tables[table] = {first, script_.entries.size() - first,
                             role_ == Role::input ? "" : names_.of(-1)};
  }

  ScriptValue read_value(int index, bool is_key) {
    switch (lua_type(lua_, index)) {
      case LUA_TBOOLEAN: return {Kind::boolean, lua_toboolean(lua_, index) != 0 ? 1U : 0U};
      case LUA_TNUMBER: return read_number(index, is_key);
      case LUA_TSTRING: return {Kind::text, 0, text_at(lua_, index)};
      case LUA_TTABLE: return {Kind::table, number_table(index)};
      case LUA_TFUNCTION: return {Kind::function, 0, names_.of(index)};
      default:
        has_met_cdata_ = has_met_cdata_ || lua_type(lua_, index) > LUA_TTHREAD;
        return {Kind::object, 0, names_.of(index)};
    }
  }

  [[nodiscard]] ScriptValue read_number(int index, [[maybe_unused]] bool is_key) const {
#if LUA_VERSION_NUM >= 503
    if (lua_isinteger(lua_, index) != 0)
      return {Kind::integer, static_cast<std::uint64_t>(lua_tointeger(lua_, index))};
#endif
    const auto real = static_cast<double>(lua_tonumber(lua_, index));
    if (is_key && std::fabs(real) <= 0x1p53 && real == std::floor(real))
      return {Kind::integer, static_cast<std::uint64_t>(static_cast<std::int64_t>(real))};
    return {Kind::real, std::bit_cast<std::uint64_t>(real)};
  }

  lua_State* lua_;
  ScriptTables& script_;
  Role role_;
  Names names_;
  int queue_ = 0;
  bool has_met_cdata_ = false;
  std::unordered_map<const void*, std::size_t> numbers_;
};

}  // namespace steplog::detail::lua
