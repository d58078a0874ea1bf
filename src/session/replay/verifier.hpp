#pragma once

#include <optional>

#include "session/current_state.hpp"
#include "session/replay/layout_check.hpp"
#include "session/replay/log_cursor.hpp"
#include "session/step_observer.hpp"

namespace steplog::detail {

/// Compares a run with the log that it replays, and works out all that the log can tell about the first
/// difference. A failure is final, and nothing after it is checked. A script has no hashes, so for a script
/// it only checks that the game takes every input.
class Verifier final : public StepObserver {
 public:
  /// `cursor` must last as long as this is used.
  Verifier(LogCursor& cursor, const RunMode& mode);

  void run_started(const SessionCore& core) override;
  void step_completed(const SessionCore& core, std::uint64_t index, const Entry* replayed) override;
  /// This moves the cursor. The input source puts it back.
  void rewound(const SessionCore& core) override;
  void run_ending(const SessionCore& core, Conclusion& conclusion) override;

  /// Checks a state that was just loaded from `saved`.
  void check_restored(const Start& saved, CurrentState& state);
  /// Checks that the capture which the game asks for is the one that is due.
  void check_capture(std::string_view name, const LogCursor::Captures& captures);
  /// Ends the run because `what` could not be loaded. That outweighs any difference found so far.
  void give_up(const Error& error, std::string_view what, const Entry* entry);
  /// Adds a warning, unless the finding has that one already.
  void warn(std::string text);
  /// Notes that the log's inputs or captures have a field that the game calls otherwise, or lacks.
  void note_input_change(const LayoutChange& change);

  /// Returns the hashed fields of the latest state that was checked, in the log's layout and framed.
  [[nodiscard]] Value state_as_logged(CurrentState& state) const { return layout_->state_as_logged(state); }
  [[nodiscard]] bool failed() const { return finding_.verdict != Verdict::match; }
  [[nodiscard]] bool gave_up() const { return gave_up_; }
  [[nodiscard]] const Finding& finding() const { return finding_; }

 private:
  Judgment judge(const Checkpoint& expected, CurrentState& state, std::uint64_t moment);
  void fail_by_state(const Checkpoint& expected, CurrentState& state, std::optional<std::uint64_t> step);
  void check_start(const Start& start, CurrentState& state);
  void check_step(const Entry& entry, CurrentState& state);
  void compare_hashes(const Entry& entry, CurrentState& state);
  void check_all_captures_taken(const Checkpoint& checkpoint, std::optional<std::uint64_t> step);
  void check_ending(std::uint64_t next_index, const Conclusion& conclusion);
  void compare_unhashed(const Checkpoint& expected, CurrentState& state, std::optional<std::uint64_t> step);
  void look_at_types(CurrentState& state);
  void compare_all_fields(const Checkpoint& expected, CurrentState& state);
  void explain(const Checkpoint& expected, CurrentState& state, std::uint64_t moment);
  void give_up_judging(std::string_view reason);
  /// These do nothing if there is a failure already.
  void fail(Verdict verdict, std::optional<std::uint64_t> step, std::string message);
  void fail_capture(std::optional<std::uint64_t> step, std::string_view name, const std::string& message);

  LogCursor& cursor_;
  const LogReader& log_;
  const bool checks_captures_;
  const bool by_common_fields_;
  const std::unique_ptr<LayoutCheck> layout_;
  Finding finding_;
  std::vector<LayoutChange> input_changes_;
  bool gave_up_ = false;
  /// The steps before this one have been counted or skipped, and are not counted again after a rewind.
  std::uint64_t first_uncounted_;
  std::uint64_t skipped_steps_ = 0;
  std::uint64_t steps_without_hash_ = 0;
  /// Those among them that do have one, but none that the common fields could be held to.
  std::uint64_t uncomparable_steps_ = 0;
  std::optional<std::uint64_t> last_hash_;
  bool hash_changed_ = false;
  std::uint64_t saved_states_ = 0;
};

}  // namespace steplog::detail
