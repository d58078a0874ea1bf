#pragma once

#include "cli/search/outside_values.hpp"
#include "cli/search/trials.hpp"

namespace steplog::cli {

/// An outside value on which the differing fields depend.
struct Influence {
  OutsideValue value;
  /// The best of the values that give the log's hash, if any does.
  std::optional<Hit> hit{};
  std::uint64_t hit_bits = 0;
};

/// Finds the outside values that affect the differing fields and no others, and then looks for the value that
/// the player had. `fields` are those that differ, with the log's values if they are known. The best hits
/// come first.
std::vector<Influence> search_outside_values(Trials& trials, std::span<const Difference> fields,
                                             const std::vector<Lanes>& slice, bool only_in_slice);

/// Tries many values for each of the few outside values that a condition was computed from. Returns only
/// hits.
std::vector<Influence> search_values_behind(Trials& trials, EventId decision);

}  // namespace steplog::cli
