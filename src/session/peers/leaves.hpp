#pragma once

#include <functional>

#include "steplog/detail/value/field.hpp"
#include "value/field_path.hpp"

namespace steplog::detail {

/// One hashed fact about a value, under a key that is the same in every game with that layout. Packets hold
/// the keys and the values, so neither may ever change.
struct Leaf {
  enum class Kind : std::uint8_t {
    number,
    size,   ///< Of a list or a map.
    order,  ///< Of the entities in a keyed collection.
    other,  ///< A text, the type of a choice, a null, or a second pointer to a shared object.
  };

  /// The way to a field from the root, innermost step first.
  struct Way {
    const Way* outer;
    Field parent;
    Field child;
    std::size_t index;
  };

  Kind kind;
  Field field;
  std::uint64_t value;
  /// Digests of its path, of its general path, and of the path of the innermost element that it is in. The
  /// last is 0 outside any list.
  std::uint64_t key;
  std::uint64_t column;
  std::uint64_t element;
  /// It lasts only while the leaf is being visited, and is null at the root.
  const Way* way;

  [[nodiscard]] FieldPath path() const;
};

/// Visits the leaves of a value in order. `seed` sets the keys of one root apart from those of another.
void for_each_leaf(const Field& root, std::uint64_t seed, const std::function<void(const Leaf&)>& visit);

}  // namespace steplog::detail
