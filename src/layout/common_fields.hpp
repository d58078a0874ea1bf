#pragma once

#include "layout/state_comparer.hpp"
#include "log/reader.hpp"

namespace steplog::detail {

/// What came of one step.
enum class Judgment {
  match,
  differs,
  /// The log has nothing for this step that the shared fields could be held to.
  unchecked,
  /// The finding has the reason as its message.
  nothing_in_common,
};

/// Judges a run by the fields that it shares with a log of another layout. The run is a game's, or a second
/// log's.
///
/// A StateComparer compares each step. When one differs, this class first asks whether a guess about the
/// log's layout was wrong. The Verifier and `diff` ask it only about steps whose hashes differ, so it costs
/// next to nothing while the layout stays the same.
class CommonFields {
 public:
  static constexpr std::size_t usual_tries = 8192;

  /// It reads `log` through readers of its own. `max_tries` bounds the search for better guesses at one
  /// step.
  CommonFields(const LogReader& log, Declarations declared, std::size_t max_tries = usual_tries);

  /// Notes the layout of the run's state before step `moment`. Call it for the start, and whenever
  /// `shows_new_fields`. A member that turns up after its struct was seen without it then counts as data.
  void look_at(const Value& state, std::uint64_t moment) { comparer_.note_actual(state, moment); }
  /// Takes the whole layout of a run that is a log.
  void look_at(const LogReader& run);
  /// Whether the log's game had a field at this checkpoint that it had at no earlier one given to this
  /// function.
  bool shows_new_fields(const Checkpoint& expected);

  /// Whether the two layouts differ, or may, by what they have shown. That is far cheaper than `compare`, but
  /// does not tell a change in how values are hashed. `state` may be null.
  bool suspects_changes(const Checkpoint& expected, const Value* state, std::uint64_t moment);

  /// Compares the run with the log's checkpoint before step `moment`. If they differ, it puts the fields in
  /// `finding`. Throws `Errc::damaged` or `Errc::limit` if a saved state cannot be read.
  Judgment compare(const CheckpointView& expected, const RunState& actual, std::uint64_t moment,
                   Finding& finding);
  /// Tells it that the run can give its pointers the identities of the log's layout, and will when `ranks`
  /// says so.
  void expect_old_identities() { comparer_.change_choices().has_old_identities = true; }
  /// Returns how the run is to number the targets of its pointers, if its own way does not match this
  /// checkpoint. That is slow, so it is not asked for until it is needed. The arguments are those of
  /// `compare`.
  std::optional<FieldRanks> ranks(const CheckpointView& expected, const RunState& actual,
                                  std::uint64_t moment);
  /// Returns the changes of layout that the run has shown so far.
  std::vector<LayoutChange> changes();
  /// Ends a finding of the whole run. It adds the changes, what was compared, and a warning for whatever
  /// weakens the verdict. That becomes an error if a declared rename is wrong.
  void conclude(Finding& finding);

  /// Returns a framed state of the run in the log's layout, with its framing.
  Value in_log_layout(const Value& state, std::uint64_t moment);

 private:
  /// The last step that matched, which a new guess must also fit.
  struct EarlierStep {
    Checkpoint expected;
    Value state;
    bool is_framed;
    std::uint64_t moment;
  };

  void read_log_layout();
  Trial best_trial(const CheckpointView& expected, const RunState& actual, std::uint64_t moment);
  bool refute_doubts(const Trial& trial, std::uint64_t moment);
  [[nodiscard]] bool may_hash_differently(std::uint64_t moment);
  void explain(const Trial& trial, std::uint64_t moment, Finding& finding);
  void remember(const CheckpointView& expected, const RunState& actual, std::uint64_t moment);
  void add_coverage(Finding& finding);

  const LogReader& log_;
  const std::size_t max_tries_;
  /// The log's layout is not read until it is needed.
  bool has_read_layout_ = false;
  StateComparer comparer_;
  std::vector<std::uint8_t> has_been_seen_;
  std::optional<EarlierStep> earlier_;
  std::optional<std::uint64_t> last_moment_by_values_;
  std::uint64_t by_fingerprints_ = 0;
  std::uint64_t unchecked_ = 0;
  bool needs_ranks_ = false;
};

/// For a run that is judged by all its fields, and differs: puts in `finding` the changes of layout and the
/// fields that differ. `compare_all` writes to `finding` itself. `compare_shared` gets a Finding of its own
/// and returns the changes. It is slow, so it is called only if the layout is suspect, or if no field
/// differs.
void explain_difference(Finding& finding, const std::function<bool()>& suspects_changes,
                        const std::function<void()>& compare_all,
                        const std::function<std::vector<LayoutChange>(Finding&)>& compare_shared);

}  // namespace steplog::detail
