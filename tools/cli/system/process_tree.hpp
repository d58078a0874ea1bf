#pragma once

#include "cli/system/process.hpp"

// Finds the game itself among the processes that a launcher has started. These need Linux's /proc, and find
// nothing elsewhere.
namespace steplog::cli {

/// Returns the process that has locked `file`, as a game locks the file of its progress.
std::optional<int> lock_holder(const Path& file);

/// Kills a process and its descendants, whatever groups and sessions they have moved to. A daemon whose
/// parent has already ended is spared, because it may serve other games too, as Wine's server does.
void kill_tree(int root);

/// Returns the program, the arguments and the environment that a process was started with.
std::optional<Launch> launch_of(int process);
Path working_folder_of(int process);

}  // namespace steplog::cli
