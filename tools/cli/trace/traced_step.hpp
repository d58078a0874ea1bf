#pragma once

#include "cli/machine/machine.hpp"
#include "cli/machine/traced_game.hpp"
#include "cli/trace/state_places.hpp"
#include "cli/trace/step_run.hpp"
#include "cli/trace/trace.hpp"

namespace steplog::cli {

/// How the traced steps came out.
struct StepResult {
  /// Unless this is `alive`, the game did not get to their end, and the rest is not known.
  Fate fate = Fate::alive;
  std::uint64_t hash = 0;
  bool matches_log = false;
  /// A number for each field that differs from the log, in order.
  std::vector<std::uint64_t> differing_fields{};
};

/// One run of the steps, with all that was seen of it.
struct Observed {
  Trace trace;
  StepResult result{};
  /// The state afterwards, if the game could tell it.
  std::optional<StatePlaces> state{};
  /// A copy that is stopped where the trace ends, if there could be one.
  std::unique_ptr<ProcessCopy> at_end{};

  /// Returns the last writes to the numbers within some fields.
  [[nodiscard]] std::vector<Written> writes_to(std::span<const Difference> fields) const;
  /// Returns the memory that holds some numbers of the state. Where the game does not tell that, it looks for
  /// a store of that value whose change changes the number. It leaves out those that it cannot find.
  [[nodiscard]] std::vector<Region> memory_of(std::span<const StatePlaces::Number* const> numbers) const;
};

/// A write that a game made before the traced steps.
struct LastWrite {
  std::vector<CodeAddress> stack;
  /// Whether the game made it, or the Session, or the allocator as the probe has it fill each block.
  Role role = Role::game;
  /// How many writes there were in all.
  unsigned count = 0;
};

/// Runs a copy at full speed until it has judged the state before step `end`.
StepResult finish_steps(ProcessCopy& copy, std::uint64_t end);

/// Runs a game to the stop at which `run` says that tracing begins. `on_judged` is called at the stop for the
/// state before that. Throws TraceProblem if the game does not get there.
void run_to_beginning(TracedGame& game, const StepRun& run,
                      const std::function<void(const TraceStop&)>& on_judged = {});

/// A game that is parked just before some steps, and the trace of those. Copies of it can run the steps
/// again, with or without a change. If the steps need the game's other threads, the game itself runs them
/// under the tracer, and they cannot be run again.
///
/// One thread must make all the calls, and it must hold the lock of DebugInfo.
class TracedStep {
 public:
  /// Throws TraceProblem.
  explicit TracedStep(StepRun run);

  [[nodiscard]] const StepRun& run() const { return run_; }
  [[nodiscard]] const Observed& observed() const { return *observed_; }
  [[nodiscard]] const Trace& trace() const { return observed_->trace; }
  /// The state before the steps, if there is one and the game could tell it.
  [[nodiscard]] const std::optional<StatePlaces>& state_before() const { return before_; }
  /// Whether the game had matched its log up to the steps.
  [[nodiscard]] bool has_matched_so_far() const { return has_matched_so_far_; }
  /// Says why the steps cannot be run again, or is empty if they can.
  [[nodiscard]] const std::string& why_not_repeatable() const { return why_not_repeatable_; }
  /// Whether a search may change an event. A run that begins early is for what the game does between its
  /// steps.
  [[nodiscard]] bool may_change(EventId id) const {
    return trace().events[id].role == Role::game && (!run_.begins_early || trace().is_between_steps(id));
  }
  /// How long the steps take at full speed.
  [[nodiscard]] double seconds() const { return seconds_; }

  /// The copy that is stopped where the trace begins. It is only for reading, and for making copies of.
  [[nodiscard]] ProcessCopy& beginning() { return *beginning_; }
  /// Traces the steps in a copy of that one. `before_each` may change the run, as in `record`.
  Observed observe(std::unique_ptr<ProcessCopy> copy, const std::function<void(Machine&)>& before_each = {});
  /// Finds the last write to some memory before the steps, which takes another run of the game. Returns
  /// nothing if there was none, or if it cannot be told.
  std::optional<LastWrite> last_write_to(const Region& memory);

 private:
  void observe_in_place();

  const StepRun run_;
  Instructions code_;
  TracedGame game_;
  std::optional<CodeMap> map_;
  std::optional<StatePlaces> before_;
  bool has_matched_so_far_ = true;
  std::string why_not_repeatable_;
  double seconds_ = 0;
  std::optional<ProcessCopy> beginning_;
  std::optional<Observed> observed_;
};

/// A copy of a traced game that walks through the steps again, so that changes can be made at any moment.
class Walker {
 public:
  /// The steps must be repeatable.
  explicit Walker(TracedStep& step) : step_(step) {}

  /// Returns a copy that is stopped just before an event, or null if it has not come by there. The copy is
  /// only for reading and for making copies of, and lasts until the next call. Going forward is the faster
  /// way.
  ProcessCopy* before(EventId event);

 private:
  TracedStep& step_;
  std::optional<ProcessCopy> copy_;
  std::optional<Machine> machine_;
};

}  // namespace steplog::cli
