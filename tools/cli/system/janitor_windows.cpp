#include "cli/system/janitor.hpp"

// Here each game is in a job, which the system ends along with the command.
namespace steplog::cli {

Janitor::Janitor() = default;
Janitor::~Janitor() = default;

void Janitor::add_folder(const Path& /*folder*/) {}
void Janitor::forget_folder(const Path& /*folder*/) {}
void Janitor::add_group(int /*leader*/) {}
void Janitor::forget_group(int /*leader*/) {}

}  // namespace steplog::cli
