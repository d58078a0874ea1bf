#include "cli/system/process.hpp"

namespace steplog::cli {

void Process::keep_error_output(std::string_view more) {
  constexpr std::size_t kept_bytes = 8192;
  error_output_ += more;
  if (error_output_.size() > kept_bytes) error_output_.erase(0, error_output_.size() - kept_bytes);
}

Exit Process::wait_for_exit() {
  while (true) {
    if (const std::optional<Exit> exit = wait(std::chrono::milliseconds(100))) return *exit;
  }
}

}  // namespace steplog::cli
