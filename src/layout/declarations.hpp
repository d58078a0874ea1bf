#pragma once

#include "compare/layout_change.hpp"

namespace steplog::detail {

/// Returns a value from a log with its fields renamed, moved and removed as declared, ready to be loaded by
/// name. `path` is what the declarations call the whole value.
Value apply_declarations(const Field& value, const FieldPath& path, const Declarations& declared);

/// Returns the paths of the fields in a value of this shape that are declared renamed or removed.
std::vector<FieldPath> declared_fields(const Node& node, const FieldPath& path, const Declarations& declared);

/// For a value that was loaded by the order of its fields: returns each field that has another name in the
/// game's `loaded`, as its path in the log and in the game.
std::map<std::string, std::string> fields_taken_by_position(const Node& logged, const Node& loaded,
                                                            const FieldPath& path);

}  // namespace steplog::detail
