#pragma once

#include "cli/lines/involved.hpp"

// Hints at the calls into libraries whose results are open, so that two runs need not agree on them.
namespace steplog::cli {

/// Which libraries may be other ones for the player.
struct OtherLibraries {
  bool standard = false;
  bool math = false;
};

/// Returns the lines at which some of a `slice` ran in a function whose result the language leaves to the
/// library, such as an unstable sort. They are only hints.
std::vector<BlamedLine> open_results(const Trace& trace, const std::vector<Lanes>& slice,
                                     OtherLibraries others);

/// Returns the lines at which an involved function has read an atomic or asked a future, or has tried a lock.
/// After those comes the first involved event that has read what another thread wrote during the steps.
std::vector<BlamedLine> contacts_with_threads(TracedStep& step, const Involved& involved);

}  // namespace steplog::cli
