#pragma once

#include "cli/system/common.hpp"
#include "value/field_path.hpp"

// A column is a general path, such as `units[].hp`. It stands for that field in every element.
namespace steplog::cli {

/// One of the fields that a column stands for.
struct Element {
  FieldPath path;
  Value value;
};

/// Returns `units` for `units[].hp`, and `squads` for `squads[].units[].hp`.
FieldPath list_of_column(const FieldPath& column);

/// Returns the fields of a column in their order. `list` is the field at `list_of_column(column)`. An element
/// that lacks the field is left out.
std::vector<Element> elements_of_column(const Field& list, const FieldPath& column);

}  // namespace steplog::cli
