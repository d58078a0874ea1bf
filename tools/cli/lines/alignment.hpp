#pragma once

#include "cli/trace/trace.hpp"

namespace steplog::cli {

/// Pairs up the events of two traces of one build. Where a jump goes two ways, the events of each run stay
/// unpaired up to the first instruction that every path from that jump has come by.
class Alignment {
 public:
  /// A side is 0 for the first trace and 1 for the second.
  Alignment(const Trace& first, const Trace& second);

  /// Returns the event of the other trace, or 0 if only this side has run it.
  [[nodiscard]] EventId partner_of(std::size_t side, EventId id) const { return partners_[side][id]; }
  /// For an unpaired event, returns the event of the first trace at which the two runs went apart.
  [[nodiscard]] EventId fork_before(std::size_t side, EventId id) const;

 private:
  std::array<std::vector<EventId>, 2> partners_;
  /// The last pair before each stretch of unpaired events, in order.
  std::vector<std::array<EventId, 2>> forks_;
};

}  // namespace steplog::cli
