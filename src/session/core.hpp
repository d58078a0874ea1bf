#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "session/current_state.hpp"
#include "session/input/input_source.hpp"
#include "session/observers.hpp"
#include "session/run_config.hpp"
#include "steplog/image.hpp"
#include "steplog/result.hpp"

namespace steplog::detail {

using DrawFunction = std::function<void(Image&, const View&)>;

/// What a SessionCore is made from.
struct SessionParts {
  RunConfig config;
  std::shared_ptr<InputSource> input;
  Observers observers;
};

/// The middle of a Session. It owns the clock and the current state, and keeps the game's calls in order. For
/// each step it gets the input from one InputSource, and tells the observers what happened.
///
/// It does not read or write logs, talk to the command, or know of threads. SessionImpl calls it for the
/// game. With stages the StageScheduler calls it too, and that class's mutex guards all of this one.
class SessionCore {
 public:
  enum class Phase { made, between_steps, in_step, finished };

  explicit SessionCore(SessionParts parts);

  // steplog/session.hpp describes these. `float_mode` is given for a state that other threads have computed.
  void start(const StateRef& state, std::optional<std::uint32_t> float_mode = std::nullopt);
  Plan offer_elapsed(std::uint64_t elapsed_ns);
  Step begin_step(const InputRef& input, LastCall& last_call, const StateRef* state = nullptr);
  void end_step(const StateRef& state);
  void rewind(std::uint64_t target, const StateRef& state);
  /// `state` is the state after the last step, or null if the game has not given it.
  Result finish(const StateRef* state = nullptr);
  void on_draw(DrawFunction draw) { draw_ = std::move(draw); }

  /// Moves a replay to a step from which `target` can be reached by stepping. Throws as `LogInput::seek`
  /// does.
  void seek(std::uint64_t target, const StateRef& state);
  /// Makes a replay ready to `start` again, for a game that has been made anew.
  void restart();
  /// Loads the value that a log or a script has for a capture. Returns false if the game must read its own.
  bool load_capture(std::string_view name, const InputRef& into);
  /// Stops checking the run against its log, because the run has been given an input of its own.
  void leave_log() { observers_.verifier.reset(); }
  /// Ends a run that the game did not finish. With an error, that becomes the verdict that is returned.
  Result abandon(const Error* error = nullptr);

  // The StageScheduler uses these instead of `end_step`, because it completes a step after later ones have
  // begun.
  /// Lets the next step begin. Returns the replayed entry of the step that has begun, if it has one.
  std::optional<Entry> submit_step();
  void complete_step(std::uint64_t index, const Entry* replayed, const StateRef& state,
                     std::optional<std::uint32_t> float_mode);
  /// Takes back the submitted steps from `index` on. `inputs` has the input of each that was not past the
  /// end.
  void discard_steps(std::uint64_t index, std::vector<Value> inputs);
  /// Before the start, makes the run begin with step `index`.
  void start_at(std::uint64_t index);
  /// Tells the observers of an error that the game is about to get.
  void report(const Error& error) const;

  /// Throws `Errc::misuse`, which names `call`, unless the session is in `phase`.
  void require(Phase phase, std::string_view call) const {
    if (phase_ != phase) throw_out_of_order(phase, call);
  }
  /// Throws `Errc::misuse` unless the run can go back to step `target` now.
  void require_rewindable(std::uint64_t target, std::string_view call) const;

  [[nodiscard]] const RunConfig& config() const { return config_; }
  [[nodiscard]] const Clock& clock() const { return clock_; }
  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] bool running() const {
    return phase_ != Phase::finished && input_->has_next() && (!stop_before_ || index() < *stop_before_);
  }
  /// The step that is running, or else the one that begins next.
  [[nodiscard]] std::uint64_t index() const { return clock_.index() - (phase_ == Phase::in_step ? 1 : 0); }
  /// The first step that is not complete. It is behind `index` while steps are in flight, and past the end.
  [[nodiscard]] std::uint64_t next_to_complete() const { return next_to_complete_; }
  /// Whether the latest step began after the run had ended. Such a step is harmless and counts for nothing,
  /// so a game may run several steps between two looks at `running`.
  [[nodiscard]] bool past_end() const { return past_end_; }
  /// The state, for the length of the call in which the game gave it.
  [[nodiscard]] CurrentState& state() const { return state_; }
  /// Whether the state that the game gave to `start` may be written to.
  [[nodiscard]] bool can_load() const { return can_load_; }
  /// This is empty if the game cannot be drawn.
  [[nodiscard]] const DrawFunction& draw() const { return draw_; }

  // These return null if the run has no such part.
  [[nodiscard]] LogInput* log() const { return input_->log(); }
  [[nodiscard]] const Verifier* verifier() const { return observers_.verifier.get(); }
  [[nodiscard]] LogRecorder* recorder() const { return observers_.recorder.get(); }
  [[nodiscard]] RecentSteps* recent() const { return observers_.recent.get(); }
  /// The first failure so far.
  [[nodiscard]] const Finding* failure() const;

 private:
  [[noreturn]] void throw_out_of_order(Phase phase, std::string_view call) const;
  void set_next_to_complete(std::uint64_t index);
  void conclude(bool by_finish);

  const RunConfig config_;
  const std::shared_ptr<InputSource> input_;
  Observers observers_;
  DrawFunction draw_;

  Clock clock_;
  Phase phase_ = Phase::made;
  std::uint64_t first_index_ = 0;
  std::uint64_t next_to_complete_ = 0;
  std::optional<std::uint64_t> stop_before_;
  bool past_end_ = false;
  bool can_load_ = false;
  /// The entry that the running step's input came from, or null.
  Entry* replayed_ = nullptr;
  mutable CurrentState state_;
  Result result_;
};

}  // namespace steplog::detail
