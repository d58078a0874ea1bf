#pragma once

#include "cli/verify/verify.hpp"

namespace steplog::cli {

struct TriageOptions {
  /// The game, the reference and the limits.
  VerifyOptions replay;
  unsigned jobs = 0;
  /// The seconds that may go to finding the causes of desyncs, after all the replays.
  std::uint64_t budget_seconds = 20;
};

/// Is told what is being done, and how much of that is done.
using OnStage = std::function<void(const std::string& stage, double done)>;

/// Replays every recording, and gives each outcome its symptom. It then asks `why` about as many desyncs as
/// the budget allows, taking turns between the symptoms. Those get the outcome of `why`.
std::vector<Outcome> triage(const std::vector<Path>& recordings, const TriageOptions& options,
                            const OnStage& on_stage);

}  // namespace steplog::cli
