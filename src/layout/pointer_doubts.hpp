#pragma once

#include "layout/field_map.hpp"

// A pointer's identity counts the objects of its target's type that come before the target. So a change of
// layout can change it, though the pointer leads to the same object.
namespace steplog::detail {

/// Whether a field may hold objects that pointers lead to.
bool may_hold_targets(const StateLayout& field);

/// Whether a list that cannot be compared comes before one that can, and has elements with the same members.
/// The identities in the later list then depend on a length that the game no longer has.
bool has_lost_count_of_targets(const StateLayout& log, const FieldMap& map);

}  // namespace steplog::detail
