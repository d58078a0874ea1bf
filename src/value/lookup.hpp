#pragma once

#include <optional>

#include "value/field_path.hpp"

// From a path to its field, and back.
namespace steplog::detail {

/// Returns what a variant or a polymorphic object holds, or any other field as it is.
Field through_choices(Field field);

/// Returns the field at `path`, which points into `root`, or nothing if there is no such field.
std::optional<Field> field_at(const Field& root, const FieldPath& path);

/// Returns a copy of the field at `path`. It also accepts the paths that reports show but that are not
/// fields: the `size` of a list, and a path that begins with "state".
std::optional<Value> value_at(const Field& root, const FieldPath& path);

/// Returns the path of `target`, which must lie within `root`.
FieldPath path_to(const Field& root, const Field& target);

/// Returns how many numbers `root` has before the number `target`.
std::size_t numbers_before(const Field& root, const Field& target);

/// Returns the number that has `index` numbers before it in `root`, if there are so many.
std::optional<Field> nth_number(const Field& root, std::size_t index);

/// Returns the size of a list or a map, as a value of its own.
Value size_value(const Field& sequence);

}  // namespace steplog::detail
