#include "steplog/driver/process.hpp"

namespace steplog::detail {

std::atomic<int> interrupting_signal = 0;

void throw_if_interrupted() {
  if (interrupting_signal != 0) throw Interrupted();
}

DeferredInterrupt::DeferredInterrupt() : signal_(interrupting_signal.exchange(0)) {}

DeferredInterrupt::~DeferredInterrupt() {
  if (signal_ != 0) interrupting_signal = signal_;
}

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

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace steplog::detail
