#pragma once

#include "protocol/trace_stop.hpp"
#include "session/step_observer.hpp"

namespace steplog::detail {

/// Stops the game for the command's tracer, around the set-up and around each step from a chosen one on. All
/// the tracing is the command's work. These hooks only mark the places, and tell what only the Session knows:
/// the hash, how it compares with the log, and where the state lies in memory.
///
/// They stop only on Linux x86-64, and the process must be traced.
class TraceHooks final : public StepObserver {
 public:
  /// The first stop after the set-up is the one for the state before step `first`.
  explicit TraceHooks(std::uint64_t first) : first_(first) {}

  void set_up_begins();
  void set_up_ended(const SessionCore& core) override;
  void run_started(const SessionCore& core) override;
  void before_step(const SessionCore& core, const InputRef& input) override;
  void step_returned(std::uint64_t index) override;
  void step_completed(const SessionCore& core, std::uint64_t index, const Entry* replayed) override;

 private:
  void stop(TraceStop::Kind kind, std::uint64_t index);
  void stop_judged(const SessionCore& core, std::uint64_t index);
  void stop_located(const SessionCore& core, std::uint64_t index);

  const std::uint64_t first_;
  TraceStop stop_;
};

}  // namespace steplog::detail
