#pragma once

#include "steplog/session/build_probe.hpp"
#include "steplog/session/environment.hpp"
#include "steplog/session/examiner.hpp"
#include "steplog/session/pipeline.hpp"
#include "steplog/session/playback.hpp"
#include "steplog/session/recording.hpp"
#include "steplog/session/result.hpp"
#include "steplog/session/staged_state.hpp"

namespace steplog::detail {

/// A Session, with the game's types erased. It owns the clock, keeps the calls in order, and passes each
/// step to whichever of a Playback and a Recording there is.
class SessionCore {
 public:
  /// `request` holds unless the command line sent one.
  SessionCore(Options options, BuildProbe probe, Request request = {},
              FileSystem& files = FileSystem::real());
  SessionCore(const SessionCore&) = delete;
  SessionCore& operator=(const SessionCore&) = delete;
  ~SessionCore();

  void start(const StateRef& state);
  [[nodiscard]] bool running() const;
  Plan offer_elapsed(std::uint64_t elapsed_ns);
  Step begin_step(const InputRef& input, LastCall& last_call);
  void end_step(const StateRef& state);
  Result finish();

  bool load_capture(std::string_view name, const InputRef& into);
  void log_capture(std::string_view name, const InputRef& value);
  void mark(std::string_view name);
  std::optional<Error> save(const Path& path);
  void on_draw(DrawFunction draw) {
    draw_ = std::move(draw);
    reply_.can_draw = static_cast<bool>(draw_);
  }
  void note_loop_handed_over() { reply_.owns_loop = false; }

  /// Moves to a step from which `target` can be reached by stepping. Throws as `Playback::seek` does.
  void seek(std::uint64_t target, const StateRef& state);
  /// Makes a replay ready to `start` again.
  void restart();

  // These are in core_time.cpp. Session says what they do.
  void rewind(std::uint64_t target, const StateRef& state);
  std::shared_ptr<Worker> add_stage(std::string_view name, const StateRef& state);
  void remove_stage(std::string_view name);
  std::vector<std::string> stages_to_load();
  void start_stages();
  [[nodiscard]] bool can_begin_step() const;
  void wait_for_stages(std::uint64_t index);
  void discard_flights();
  StagedState snapshot();
  void restore(const StagedState& saved);
  /// Throws `Errc::misuse`, naming `call`, if there are no stages.
  [[nodiscard]] Pipeline& pipeline(std::string_view call) const;
  /// To be held during every call. It holds nothing unless there are stages.
  [[nodiscard]] std::unique_lock<std::mutex> lock() const {
    return pipeline_ ? std::unique_lock(pipeline_->mutex) : std::unique_lock<std::mutex>();
  }

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Clock& clock() const { return clock_; }
  [[nodiscard]] const Request& request() const { return request_; }
  /// Whether something other than the game supplies the inputs.
  [[nodiscard]] bool driven() const { return request_.source != Source::game; }
  [[nodiscard]] bool recording() const { return recording_ && recording_->active(); }
  [[nodiscard]] const std::optional<Error>& error() const;
  [[nodiscard]] std::optional<Result> divergence() const;
  /// Whether the step in hand came after the end of the run, and so counts for nothing.
  [[nodiscard]] bool step_is_extra() const { return step_is_extra_; }
  /// Null unless a log or a script is being replayed.
  [[nodiscard]] const Playback* playback() const { return playback_ ? &*playback_ : nullptr; }
  /// Whether the result goes to the command line, or is printed for a person.
  [[nodiscard]] bool reports_itself() const { return claim_.link || claim_.by_variables; }

 private:
  enum class Phase { made, between_steps, in_step, finished };

  void set_up(BuildProbe probe, FileSystem& files);
  void require(Phase phase, std::string_view call) const {
    if (phase_ != phase) throw_out_of_order(phase, call);
  }
  [[noreturn]] void throw_out_of_order(Phase phase, std::string_view call) const;
  void supply_input(const Step& step, const InputRef& input);
  void complete_step(std::uint64_t index, const Entry* logged, const StateRef& state);
  void after_state(std::uint64_t next_index, const StateRef& state);
  void require_no_stages(std::string_view call) const;
  void require_rewindable(std::uint64_t target, std::string_view call) const;
  template <class Wait>
  void waiting(const Wait& wait);
  void wait_for_room();
  void take_off(const Step& step, const InputRef& input);
  void land(Flight& flight);
  /// The first failure so far, or null.
  [[nodiscard]] const Finding* failure() const;
  [[nodiscard]] std::uint32_t state_float_mode() const;
  void publish(Progress::Phase phase);
  [[nodiscard]] bool has_inputs() const;
  [[nodiscard]] bool at_stop() const { return request_.stop_before && index() >= *request_.stop_before; }
  /// The step that is running, or comes next.
  [[nodiscard]] std::uint64_t index() const { return clock_.index() - (phase_ == Phase::in_step ? 1 : 0); }
  void reply_early();
  void reply_error(const Error& error);
  void conclude(bool by_finish);

  Options options_;
  Request request_;
  Claim claim_;
  Clock clock_{{1, 1}};
  Phase phase_ = Phase::made;
  std::optional<Playback> playback_;
  std::optional<Recording> recording_;
  std::optional<RandomInput> random_;
  std::optional<Remote> remote_;
  std::optional<Examiner> examiner_;
  std::shared_ptr<Pipeline> pipeline_;
  /// Steps from a script or from chance that were in flight when the stages were stopped.
  std::deque<Flight> returned_;
  Encoder input_encoder_;
  DrawFunction draw_;
  Sample sample_;
  /// Whether the step in hand comes from the log, and whether it came after the end of the run.
  bool step_is_logged_ = false;
  bool step_is_extra_ = false;
  std::uint64_t next_index_ = 0;
  bool replied_ = false;
  bool told_of_mismatch_ = false;
  Reply reply_;
  Result result_;
};

/// The core, for the length of one call. With stages, other threads complete steps in it, so it is locked.
class Locked {
 public:
  explicit Locked(SessionCore& core) : core_(core), lock_(core.lock()) {}
  SessionCore* operator->() const { return &core_; }

 private:
  SessionCore& core_;
  std::unique_lock<std::mutex> lock_;
};

/// Prints a result as one line on standard error.
void print_result(const Result& result);
Result result_of(const Finding& finding);

}  // namespace steplog::detail
