#pragma once

#include <chrono>

#include "cli/trace/traced_step.hpp"

namespace steplog::cli {

/// One change to a run of the traced steps.
struct Tweak {
  /// It is made just before this event, or as the steps begin if this is 0.
  EventId before = 0;
  /// The Tracee is for changes to code, which a Machine cannot make.
  std::function<void(Machine&, const Tracee&)> apply;
};
/// Its tweaks are in the order of their events.
using Alteration = std::vector<Tweak>;

/// Puts tweaks in the order of their events. Those for one event keep their order.
Alteration in_order(std::vector<Tweak> tweaks);

/// Returns the alteration that stores a number of up to eight bytes.
Alteration storing(EventId before, const Region& memory, std::uint64_t bits);

/// How far a changed run goes on matching the log.
struct Hold {
  /// How many steps match after the traced ones.
  std::uint64_t steps = 0;
  /// Whether those are all that the run was given, or all that a slow game had time for.
  bool is_to_end = false;
  /// How often a variable had to change its value on the way.
  unsigned changes = 0;
  /// Whether it had to change in the very next step. A variable that jumps about so can explain any one
  /// difference.
  bool is_fleeting = false;

  [[nodiscard]] bool is_convincing() const { return is_to_end && !is_fleeting; }
  /// Whether it says more for a change than `other` does for another.
  [[nodiscard]] bool beats(const Hold& other) const {
    return steps != other.steps ? steps > other.steps : changes < other.changes;
  }
};

/// A variable that may have gone back and forth between some values while the player played.
struct Switch {
  Region memory;
  /// The first is the one that it begins with.
  std::vector<std::uint64_t> values;
};

/// Tries changes to some traced steps, each in a copy of the game of its own, and lets the log judge them.
class Trials {
 public:
  /// `step` must be repeatable, and must outlive it. `last_end` is the step that its runs stop before. If it
  /// has more than the usual seconds, it allows so many more trials too.
  Trials(TracedStep& step, std::uint64_t last_end, double seconds, double usual_seconds);

  [[nodiscard]] TracedStep& step() const { return step_; }
  [[nodiscard]] const Trace& trace() const { return step_.trace(); }
  [[nodiscard]] std::size_t count() const { return count_; }

  /// Lets the search make so many more trials, within a `share` of the time that is left.
  void allow(std::size_t trials, double share);
  [[nodiscard]] bool may_go_on() const;
  /// Whether `may_go_on` has ever said no.
  [[nodiscard]] bool was_cut_short() const { return was_cut_short_; }

  /// `look` is given the copy just after the steps' own work.
  StepResult run(const Alteration& alteration, const std::function<void(const Tracee&)>& look = {});
  /// Whether a result is not the replay's, and is no further from the log in any field.
  [[nodiscard]] bool bears_on_failure(const StepResult& result) const;
  /// Plays on after a change that gives the log's hash. Where it fails later, it tries each value of the
  /// switch.
  Hold play_on(const Alteration& alteration, const std::optional<Switch>& variable = std::nullopt);
  /// Traces a changed run. It must not change code, since a trace decodes each instruction only once.
  Observed observe(const Alteration& alteration);

 private:
  using Clock = std::chrono::steady_clock;

  /// Returns null if the run does not come by the first tweak.
  std::unique_ptr<ProcessCopy> altered_copy(const Alteration& alteration);
  /// Returns how far it holds, and whether a hash then differed.
  std::pair<Hold, bool> play(const Alteration& alteration, const Region& memory,
                             const std::map<std::uint64_t, std::uint64_t>& values_by_step);

  TracedStep& step_;
  Walker walker_;
  const std::uint64_t last_end_;
  const double effort_;
  const Clock::time_point deadline_;
  Clock::time_point allowed_until_ = deadline_;
  std::size_t count_ = 0;
  std::size_t allowed_count_ = 0;
  std::size_t assured_count_ = 0;
  mutable bool was_cut_short_ = false;
};

/// A change that gives the log's hash.
struct Hit {
  Alteration alteration;
  Hold hold{};
  /// The event that it is about.
  EventId event = 0;
  /// How many of that event's innermost lines a report leaves out, because they lie within an inlined call.
  std::size_t inner_lines = 0;
};

}  // namespace steplog::cli
