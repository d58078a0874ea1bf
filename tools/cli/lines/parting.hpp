#pragma once

#include "cli/trace/traced_step.hpp"

namespace steplog::cli {

/// How two runs of one build came to have different states. The events are those of the first run, unless a
/// side says otherwise, and 0 stands for none.
struct Parting {
  /// A read of memory that neither run had written, and that held different values.
  struct Read {
    std::array<EventId, 2> events{};
    std::array<Input, 2> inputs{};
  };
  struct OnSide {
    std::size_t side = 0;
    EventId event = 0;
  };

  /// The first such read of a number, and the last of a pointer.
  std::optional<Read> number_read;
  std::optional<Read> pointer_read;
  /// The first instruction that gave two results for the same operands, as a system call may.
  EventId free_result = 0;
  /// The first jump that went two ways, and the last.
  EventId fork = 0;
  EventId last_fork = 0;
  /// The reads at which each run took what another statement, or another turn of a loop, had left. They are
  /// in order.
  std::vector<EventId> crossings;
  /// The last event of those that only one run had after the first jump.
  OnSide lone;
  /// The last write to a field that differs.
  OnSide write;
};

/// Follows the differences back from the fields in which the two states differ, or from the crash of one run.
/// So it leaves out all those that came to nothing. If the runs differ in their addresses, a read from
/// another place is taken to be of another object.
Parting find_parting(const TracedStep& first, const Observed& second, bool varies_addresses);

/// Returns the first write to the hashed state between two steps that only one of the runs has made.
Parting::OnSide lone_write_between_steps(const Observed& first, const Observed& second);

/// Returns the hashed fields in which the states after two runs differ.
std::vector<Difference> differing_fields(const Observed& first, const Observed& second);

}  // namespace steplog::cli
