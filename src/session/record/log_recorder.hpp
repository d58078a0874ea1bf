#pragma once

#include "fingerprint/fingerprint.hpp"
#include "session/current_state.hpp"
#include "session/record/change_watcher.hpp"
#include "session/record/log_file.hpp"
#include "session/record/rewind_auditor.hpp"
#include "session/step_observer.hpp"
#include "steplog/options.hpp"

namespace steplog::detail {

/// Writes a run to a log. It decides what the records of each step hold, and leaves their bytes to a LogFile.
/// It keeps trouble away from the game, be it with the disk, with memory or with the game's own `serialize`.
/// The first failure ends the recording, and `error` returns it from then on.
class LogRecorder final : public StepObserver {
 public:
  /// Creates `options.record`. Throws `Errc::exists`, `Errc::busy`, `Errc::io` or `Errc::limit`. But a full
  /// disk only stops the recording, and for a flight recorder so does any other `Errc::io`.
  LogRecorder(const Options& options, const Header& header, FileSystem& files);

  void run_started(const SessionCore& core) override;
  void time_offered(const SessionCore& core, Plan& plan) override;
  void step_began(const SessionCore& core, const InputRef& input, const Entry* replayed,
                  LastCall& last_call) override;
  void step_completed(const SessionCore& core, std::uint64_t index, const Entry* replayed) override;
  void rewound(const SessionCore& core) override;
  void state_changed(const SessionCore& core) override;
  void run_ending(const SessionCore& core, Conclusion& conclusion) override;
  void run_ended(const SessionCore& core, Conclusion& conclusion) override;

  /// Follows `step_began`. If the game has given the `state` before the step, it watches for changes.
  void watch_step(const SessionCore& core, const InputRef& input, const StateRef* state);
  /// Takes its place in a game with stages, and comes just before `step_completed`. `state` is that of the
  /// stages as they began step `index`, or null if not all have given theirs.
  void watch_stages(const SessionCore& core, std::uint64_t index, const StateRef* state,
                    const Value* changed_input);
  [[nodiscard]] bool notes_changes() const { return notes_changes_ && active(); }

  // These add a note to the step that is running, or else to the next.
  void capture(const SessionCore& core, std::string_view name, const InputRef& value);
  void mark(const SessionCore& core, std::string_view name);

  /// Gives a stage a fingerprint of its own at any detail, from step `index` on.
  void add_stage(std::uint64_t index, std::string_view name);
  /// From step `index` on, a step that is run again may rightly come out differently.
  void forget_after(std::uint64_t index) { auditor_.forget_after(index); }
  /// Takes back step `index` and those after it, without checking the state.
  void discard(std::uint64_t index);
  /// Keeps the hash of the current state for the last step, in case that step had none.
  void note_last_state(const SessionCore& core);
  /// Does the work of `Session::save_log`.
  std::optional<Error> save(const Path& path);

  /// False once the recording has stopped or is closed.
  [[nodiscard]] bool active() const { return log_.has_value(); }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }
  /// The first time that going back gave another state, if that has happened.
  [[nodiscard]] const std::optional<Finding>& mismatch() const { return mismatch_; }

 private:
  template <class Write>
  void attempt(const Write& write);
  void stop(const std::exception& cause);
  [[nodiscard]] Error error_from(const std::exception& cause) const;
  void note(std::uint64_t index, const Note& note);
  void note_float_mode(std::uint64_t index, std::uint32_t mode);
  /// Returns whether the step is watched.
  bool note_changed_state(const SessionCore& core, std::uint64_t index, const StateRef* state);
  void note_watched(std::uint64_t index, CurrentState& state);
  void note_mismatch(std::uint64_t index, std::optional<Finding> found);

  const Note* state_to_save(CurrentState& state, bool is_due);
  void start_anew(LiveWriter& writer, std::uint64_t index, CurrentState& state);
  std::span<const std::uint16_t> fingerprints_of(CurrentState& state);

  std::string name_;
  Detail detail_;
  std::uint32_t hash_every_;
  std::uint32_t keyframe_every_;
  std::uint32_t float_mode_;
  std::vector<FieldPath> watched_;
  /// The watched paths that no step has had so far.
  std::vector<FieldPath> never_seen_;
  bool has_stages_ = false;
  /// Whether a keyframe is waiting for the game to be able to save, and whether the game has ever saved.
  bool keyframe_is_late_ = false;
  bool has_saved_ = false;
  Checkpoint last_state_;
  /// The state is known from the start on. The memory of its snapshot is freed if the recording stops.
  CurrentState* state_ = nullptr;
  /// A flight recorder's next file needs the inputs and notes of the steps in flight too.
  bool is_flight_recorder_;
  std::multimap<std::uint64_t, std::variant<Value, Note>> in_flight_;
  std::optional<LogFile> log_;
  std::optional<Error> error_;
  bool notes_changes_;
  ChangeWatcher watcher_;
  RewindAuditor auditor_;
  std::optional<Finding> mismatch_;
  std::optional<std::uint64_t> mismatch_marked_at_;
  bool mismatch_is_printed_ = false;
  Fingerprinter fingerprinter_;
  Encoder encoder_;
  ShapeCache shapes_;
  Value input_;
  std::uint64_t input_signature_ = 0;
  const InputRef::Functions* input_type_ = nullptr;
};

}  // namespace steplog::detail
