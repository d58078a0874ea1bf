#pragma once

#include "compare/finding.hpp"
#include "log/entry.hpp"
#include "steplog/detail/session/erased.hpp"

namespace steplog::detail {

class SessionCore;

/// What the observers work out together as a run ends.
struct Conclusion {
  /// Whether the run got as far as it was asked to go.
  bool reached_stop = false;
  /// Whether the game stopped inside a step whose input came from a log or a script.
  bool inside_replayed_step = false;
  /// Whether the game called `finish`. Otherwise its Session is being destroyed, perhaps by an exception.
  bool by_finish = false;
  /// Whether a log that is being written may say that it is complete.
  bool log_is_complete = false;
  Finding finding{};
};

/// Something that follows a run: it checks the steps, writes them down or reports on them. An observer
/// overrides the events that it needs, and asks `core` for the rest. It never moves the clock or supplies an
/// input.
///
/// The events are listed in the order that they happen. With stages, `step_returned`, `step_completed` and
/// `state_changed` may come on any stage's thread, and after later steps have begun. No two events ever
/// overlap.
class StepObserver {
 public:
  StepObserver() = default;
  StepObserver(const StepObserver&) = delete;
  StepObserver& operator=(const StepObserver&) = delete;
  virtual ~StepObserver() = default;

  /// The game has handed over its first state, and nothing has looked at that or loaded another yet.
  virtual void set_up_ended(const SessionCore& /*core*/) {}
  /// The first state is known. If this throws an Error, the game gets that from `start`.
  virtual void run_started(const SessionCore& /*core*/) {}
  /// The game has offered time. The observer may change how many steps are planned.
  virtual void time_offered(const SessionCore& /*core*/, Plan& /*plan*/) {}
  /// A step is about to begin, and the clock has not moved. Only this event comes for a step that is past the
  /// end.
  virtual void before_step(const SessionCore& /*core*/, const InputRef& /*input*/) {}
  /// A replayed input could not be loaded, so the run cannot go on.
  virtual void input_failed(const SessionCore& /*core*/) {}
  /// The step has its input. `replayed` is its entry in a log or a script, or null. The observer may set
  /// `last_call`.
  virtual void step_began(const SessionCore& /*core*/, const InputRef& /*input*/, const Entry* /*replayed*/,
                          LastCall& /*last_call*/) {}
  /// The game's code for step `index` has ended, and nothing has looked at the state yet.
  virtual void step_returned(std::uint64_t /*index*/) {}
  /// `core.state()` is the state after step `index`.
  virtual void step_completed(const SessionCore& /*core*/, std::uint64_t /*index*/,
                              const Entry* /*replayed*/) {}
  /// The game has gone back, and `core.state()` is the state before step `core.index()`.
  virtual void rewound(const SessionCore& /*core*/) {}
  /// This follows `run_started`, `step_completed` and `rewound`, once every observer has had those.
  virtual void state_changed(const SessionCore& /*core*/) {}
  /// The game is about to get this error, which ends the run.
  virtual void run_failed(const SessionCore& /*core*/, const Error& /*error*/) {}
  /// No more steps will come. The observer may give its verdict, but must not start slow work.
  virtual void run_ending(const SessionCore& /*core*/, Conclusion& /*conclusion*/) {}
  /// The verdict is settled. The observer closes what it has open, and may add warnings.
  virtual void run_ended(const SessionCore& /*core*/, Conclusion& /*conclusion*/) {}
};

}  // namespace steplog::detail
