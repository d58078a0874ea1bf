#pragma once

#include "cli/report/outcome.hpp"

namespace steplog::cli {

/// Returns what is wrong with a recording, from the outcome of a plain replay.
Symptom symptom_of(const Outcome& outcome, const ReadOptions& read);

}  // namespace steplog::cli
