#include "cli/system/process_tree.hpp"

namespace steplog::cli {

std::optional<int> lock_holder(const Path& /*file*/) { return std::nullopt; }
void kill_tree(int /*root*/) {}
std::optional<Launch> launch_of(int /*process*/) { return std::nullopt; }
Path working_folder_of(int /*process*/) { return {}; }

}  // namespace steplog::cli
