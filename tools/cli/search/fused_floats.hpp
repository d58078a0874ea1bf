#pragma once

#include "cli/search/trials.hpp"

namespace steplog::cli {

/// A hit that rounds `a * b + c` as another build would.
struct FusionHit : Hit {
  /// Whether the change is to round once. Otherwise the traced build does that, and the change is to round
  /// twice.
  bool fuses = true;
};

/// Runs the traced steps as a build would that fuses multiplications with additions, or that does not.
/// `slice` is that of the differing fields. The hit's event is the first in it whose result changes.
std::optional<FusionHit> search_fused_floats(Trials& trials, const std::vector<Lanes>& slice);

}  // namespace steplog::cli
