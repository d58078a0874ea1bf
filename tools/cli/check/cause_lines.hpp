#pragma once

#include "cli/check/examiner.hpp"
#include "cli/lines/tracing.hpp"

// Finds the lines of the causes that experiments have shown.
namespace steplog::cli {

/// Traces the experiment that has shown a cause beside the pinned run. The lines of the calls by which the
/// game took what was varied come first. `examiner` must still have the baseline of that experiment.
Traced trace_experiment(Examiner& examiner, const Cause& cause, const Outcome& outcome);

/// Returns the lines at which a replay first uses the files, folders or variables that `is_wanted` takes.
std::vector<BlamedLine> lines_that_use(PinnedRunner& runner, Request request,
                                       const std::function<bool(const ProbedSite&)>& is_wanted,
                                       bool is_confirmed);

/// Gives a cause the lines, each with its `debug` command. If there are none, a note says why. If the lines
/// show that unset memory was what made the experiment differ, the cause is renamed.
void take_lines(Traced traced, Cause& cause, Outcome& outcome);

/// Gives a line the command that stops there. `debug` is one that stops before its step.
void set_debug_command(const std::string& debug, BlamedLine& line);

}  // namespace steplog::cli
