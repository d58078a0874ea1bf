#pragma once

#include "layout/state_layout.hpp"
#include "log/reader.hpp"

// What a log tells about the fields of the game that made it.
namespace steplog::detail {

/// Merges the log's saved states into `layout`, and then its table of paths. A list that is empty at the
/// start gets its fields from a later state, or at least their names from the table.
void read_layout(LogReader log, StateLayout& layout);

/// How far a run has agreed with a log. That is up to the checkpoint before step `last`, where only the paths
/// in `differing` differ.
struct Agreement {
  std::uint64_t last;
  std::vector<FieldPath> differing;
  /// False if the run may have a saved value only because it has loaded it.
  bool counts_saved_values;
};

/// Whether `field` has changed, or had a value other than zero, where the run agreed with the log. Two
/// unrelated fields agree only until then.
bool has_shown_values(LogReader log, const FieldPath& field, const Agreement& agreed);

}  // namespace steplog::detail
