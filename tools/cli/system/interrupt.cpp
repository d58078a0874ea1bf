#include "cli/system/interrupt.hpp"

#include <chrono>
#include <limits>

namespace steplog::cli {
namespace {

constexpr double no_time_limit = std::numeric_limits<double>::infinity();
std::atomic<double> end_of_time_limit = no_time_limit;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

std::atomic<int> interrupting_signal = 0;

void throw_if_interrupted() {
  if (interrupting_signal != 0 || TimeLimit::seconds_left() <= 0) throw Interrupted();
}

TimeLimit::TimeLimit(double seconds) { end_of_time_limit = seconds_now() + seconds; }
TimeLimit::~TimeLimit() { end_of_time_limit = no_time_limit; }

double TimeLimit::seconds_left() {
  const double end = end_of_time_limit;
  return end == no_time_limit ? end : end - seconds_now();
}

DeferredInterrupt::DeferredInterrupt() : signal_(interrupting_signal.exchange(0)) {}

DeferredInterrupt::~DeferredInterrupt() {
  if (signal_ != 0) interrupting_signal = signal_;
}

}  // namespace steplog::cli
