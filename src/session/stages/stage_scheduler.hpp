#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "session/core.hpp"
#include "session/stages/stage_set.hpp"
#include "steplog/detail/session/staged_state.hpp"

namespace steplog::detail {

/// A step that has begun, and that not every stage has ended.
struct PendingStep {
  Step step;
  Value input;
  /// Its entry in the log or the script that is replayed.
  std::optional<Entry> replayed;
  bool past_end = false;
  /// A place for each stage, which is filled when that stage ends the step.
  StageCopies copies{};
  /// The states of the stages that have watched it for changes, as they began it.
  StageCopies as_begun{};
  /// The inputs that those have changed, by the place of the stage. The log gets the first.
  std::map<std::size_t, Value> changed_inputs{};
};

/// Runs a Session that has stages. It sits above the SessionCore, which knows nothing of threads. The
/// Session's thread submits steps, each stage's thread fetches their inputs and hands in its states, and the
/// last stage to end a step completes that step in the core.
///
/// Each Stage shares in owning the scheduler, so it may outlive the core. It is halted before the core goes,
/// and never touches the core after that.
class StageScheduler {
 public:
  explicit StageScheduler(SessionCore& core) : core_(core) {}

  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  // For the Session's thread, which must hold the lock. A call that waits lets go of it meanwhile, and throws
  // if a stage has stalled or failed. steplog/session.hpp describes them.
  std::shared_ptr<StageWorker> add(std::string_view name, const StateRef& state);
  void remove(std::string_view name);
  void start();
  [[nodiscard]] bool can_begin_step() const;
  Step begin_step(const InputRef& input, LastCall& last_call);
  void wait_until(std::uint64_t index);
  StagedState snapshot();
  void restore(const StagedState& saved);
  Result finish();
  /// From now on the stages are given no input, and what they hand in is ignored.
  void halt();
  /// Takes the stages and the core back to the last complete step, and ends the halt.
  void discard_pending();

  // For the thread of a stage. These take the lock themselves. steplog/stage.hpp describes them.
  std::optional<Step> fetch(StageWorker& worker, std::uint64_t index, const InputRef& input);
  void hand_in(StageWorker& worker, std::uint64_t index);

 private:
  [[nodiscard]] std::size_t max_pending() const;
  [[nodiscard]] PendingStep& pending_step(std::uint64_t index);
  void require_idle(std::string_view call) const;
  void submit_step(const Step& step, const InputRef& input);
  void complete_step();
  void wait_for_fewer_than(std::size_t steps);
  [[nodiscard]] Error stall_error() const;
  void set_failure(const Error& error);
  [[noreturn]] void fail_misuse(const std::string& message);

  /// This guards every member below, and the whole core.
  std::mutex mutex_;
  /// This is signalled when a step begins or is completed, and on a halt or a failure.
  std::condition_variable_any changed_;
  SessionCore& core_;
  StageSet stages_;
  /// The first of these is step `stages_.next_to_complete()`.
  std::deque<PendingStep> pending_;
  Encoder input_encoder_;
  /// This counts the calls of `hand_in`, which show that the stages are moving.
  std::uint64_t hand_ins_ = 0;
  bool halted_ = false;
  std::optional<Error> failure_;
};

}  // namespace steplog::detail
