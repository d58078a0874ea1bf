#include "cli/system/process.hpp"

namespace steplog::cli {

void Process::keep_output(std::size_t stream, std::string_view more) {
  constexpr std::size_t kept_bytes = 8192;
  std::string& kept = outputs_.at(stream);
  kept += more;
  if (kept.size() > kept_bytes) kept.erase(0, kept.size() - kept_bytes);
}

Exit Process::wait_for_exit() {
  while (true) {
    if (const std::optional<Exit> exit = wait(std::chrono::milliseconds(100))) return *exit;
  }
}

}  // namespace steplog::cli
