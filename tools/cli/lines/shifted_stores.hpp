#pragma once

#include "cli/trace/trace.hpp"

namespace steplog::cli {

/// A value that one function has stored in two runs, but for other callers. That is what one draw more from a
/// generator looks like, since each later draw then goes to the caller before.
struct ShiftedStore {
  std::array<EventId, 2> events;
  /// The stack of each, from the first frame at which they differ.
  std::array<std::vector<SourceLine>, 2> callers;
  /// The run that seems to have made a call too many.
  std::size_t extra = 0;
};

/// Returns the first such store that lies in either slice. The traces may be of different builds.
std::optional<ShiftedStore> first_shifted_store(const std::array<const Trace*, 2>& traces,
                                                const std::array<const std::vector<Lanes>*, 2>& slices);

}  // namespace steplog::cli
