#pragma once

#include "cli/why/failure_experiments.hpp"

// What `why` can still say once no experiment has found a cause.
namespace steplog::cli {

/// Returns the cause `files` if a file that the game uses is not the player's. Nothing can make it the
/// player's, so that cause is never confirmed. `pinned` is a run that has told which files the game uses, or
/// null.
std::optional<Cause> likely_files(const Outcome& outcome, const PinnedRun* pinned);

/// Adds hints on where else to look.
void add_hints(const Scene& scene, FailureExperiments& experiments, Outcome& outcome);

}  // namespace steplog::cli
