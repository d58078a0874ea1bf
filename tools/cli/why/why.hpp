#pragma once

#include "cli/verify/verify.hpp"

namespace steplog::cli {

struct WhyOptions {
  /// The game, the reference, the limits, and whether to add pictures.
  VerifyOptions replay;
  unsigned jobs = 0;
  /// The seconds after which it stops, and gives what it knows.
  std::optional<std::uint64_t> budget_seconds;
};

/// Is told of each part of the search as it begins, and of each answer as it comes.
using Tell = std::function<void(const std::string&)>;

/// Replays a recording, and looks for the reason that it fails. It goes from what is cheap to what is costly,
/// and stops once a cause is confirmed. All trouble becomes the verdict. If the user interrupts, it returns
/// what it knows, and the interrupt is still pending.
Outcome why(const Path& recording, const WhyOptions& options, const Tell& tell,
            const OnProgress& on_progress);

}  // namespace steplog::cli
