#pragma once

#include "layout/state_layout.hpp"
#include "log/reader.hpp"

// What a log tells about the fields of the game that made it. Both functions move the reader.
namespace steplog::detail {

/// Merges the log's saved states into `layout`, and then its table of paths. A list that is empty at the
/// start gets its fields from a later state, or at least their names from the table.
void read_layout(LogReader& log, StateLayout& layout);

/// Whether the field at the general path `field` had done anything before step `end`: it changed, or a game
/// that was set up anew had it as something other than zero. Two unrelated fields agree only until then.
bool has_shown_values(LogReader& log, const FieldPath& field, std::uint64_t end);

}  // namespace steplog::detail
