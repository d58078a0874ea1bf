#pragma once

#include "steplog/visitor.hpp"

namespace steplog::detail {

/// These give all the rows of a list, after its size if `has_size` is true. They return false, having given
/// nothing, if the rows must be visited one by one after all.
bool save_flat_rows(Hasher& ar, const FlatRows& rows, bool has_size);
bool save_flat_rows(FieldHasher& ar, const FlatRows& rows, bool has_size);
inline bool save_flat_rows(Encoder& /*ar*/, const FlatRows& /*rows*/, bool /*has_size*/) { return false; }
inline bool save_flat_rows(Locator& /*ar*/, const FlatRows& rows, bool /*has_size*/) {
  return !rows.has_targets;
}

}  // namespace steplog::detail
