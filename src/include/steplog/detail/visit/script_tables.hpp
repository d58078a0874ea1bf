#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "steplog/detail/reflect/erased_functions.hpp"

// The tables of a script, in a form that needs no interpreter. A binding lists them in any order, and the
// library puts them in an order that is the same in every run.
namespace steplog::detail {

struct ScriptValue {
  enum class Kind : std::uint8_t {
    boolean,
    integer,
    real,
    text,
    /// A key that stands for something else than an entry. Its text is in round brackets.
    special,
    // These three are not looked into. Their text is a name by which the binding can find them, or is empty.
    function,
    object,
    named_table,
    table,
  };

  Kind kind = Kind::boolean;
  /// A boolean, an integer, the bits of a double, or the number of a table.
  std::uint64_t bits = 0;
  std::string_view text{};
};

struct ScriptEntry {
  ScriptValue key;
  ScriptValue value;
  /// Where the interpreter keeps the value, if that is known.
  const void* address = nullptr;
};

struct ScriptTables {
  struct Table {
    std::size_t first_entry = 0;
    std::size_t size = 0;
    /// What the table is called outside the state, so that it can be loaded into the same table. It is not
    /// hashed.
    std::string_view outside_name{};
  };

  /// The key of the entry that holds the tables which lie too deep to be saved in their place.
  static constexpr std::string_view deep_key = "(deep)";

  /// The member of the first table that holds the outside names. They are saved only if it is a structure.
  static constexpr std::string_view names_key = "(names)";

  /// What the first table is called.
  std::string_view name;
  /// After loading, a table comes after one that has it as a value, unless it lay too deep.
  std::vector<Table> tables{};
  /// After loading, their texts point into the saved value.
  std::vector<ScriptEntry> entries{};
};

/// Walks a ScriptTables. Loading fills in an empty one.
extern const ValueFunctions script_tables_functions;

/// Returns `["a b"]`, `[3]` or `.name`, as a path spells the key.
std::string spell_script_key(const ScriptValue& key);

}  // namespace steplog::detail
