#include "cli/system/interrupt.hpp"

namespace steplog::cli {

std::atomic<int> interrupting_signal = 0;

void throw_if_interrupted() {
  if (interrupting_signal != 0) throw Interrupted();
}

DeferredInterrupt::DeferredInterrupt() : signal_(interrupting_signal.exchange(0)) {}

DeferredInterrupt::~DeferredInterrupt() {
  if (signal_ != 0) interrupting_signal = signal_;
}

}  // namespace steplog::cli
