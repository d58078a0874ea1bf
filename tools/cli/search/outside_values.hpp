#pragma once

#include "cli/trace/traced_step.hpp"

namespace steplog::cli {

/// A number that the traced steps have used, and that neither they nor the hashed state have given its value.
struct OutsideValue {
  /// The first event that has read it, and how.
  EventId reader = 0;
  Input input;
  Region memory;
  std::uint64_t bits = 0;
  bool is_float = false;
  /// Whether the differing fields were computed from it.
  bool is_in_slice = false;
  /// Values that would turn a comparison that it goes into.
  std::vector<std::uint64_t> turning_values{};

  /// Whether it was there as the steps began. Otherwise it lies in a local or a new block that was never set.
  [[nodiscard]] bool is_lasting() const { return input.source == 0 && !input.is_unset; }
};

/// Returns them all but pointers, with the likeliest causes first. `slice` is that of the differing fields.
std::vector<OutsideValue> list_outside_values(const TracedStep& step, const std::vector<Lanes>& slice);

/// Whether the game copies a value into its state in each step, so that it is a part of that in all but name.
bool is_copied_into_state(const TracedStep& step, const OutsideValue& value);

/// Whether an input is some of the eight bytes of a pointer.
bool is_part_of_pointer(const Trace& trace, EventId reader, const Input& input);

}  // namespace steplog::cli
