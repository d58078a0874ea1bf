#pragma once

#include "cli/report/blamed_line.hpp"
#include "cli/trace/trace.hpp"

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

}  // namespace steplog::cli
