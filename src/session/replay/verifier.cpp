#include "session/replay/verifier.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "compare/checkpoints.hpp"
#include "session/core.hpp"

namespace steplog::detail {
namespace {

bool is_from_release_1(const Header& header) {
  const auto version = header.build.find("steplog");
  return version != header.build.end() && version->second.starts_with("1.");
}

}  // namespace

Verifier::Verifier(LogCursor& cursor, const RunMode& mode)
    : cursor_(cursor),
      log_(cursor.log()),
      checks_captures_(!mode.lenient && !cursor.is_script()),
      by_common_fields_(mode.layout.common_fields),
      layout_(std::make_unique<LayoutCheck>(log_, mode)),
      first_uncounted_(log_.start().index) {
  if (by_common_fields_) finding_.coverage.emplace();
}

void Verifier::run_started(const SessionCore& core) {
  const Start& start = log_.start();
  // A run that begins later has jumped to a saved state, which was checked when it was loaded.
  if (cursor_.is_script() || core.index() != start.index) return;
  CurrentState& state = core.state();
  try {
    if (!cursor_.starts_mid_game()) {
      check_all_captures_taken(cursor_.set_up_captures(), std::nullopt);
      return check_start(start, state);
    }
    if (state.ref().load == nullptr && state.hash() != start.hash) {
      throw Error(Errc::not_loadable,
                  cat("it is at step ", start.index, ", so the game has to load it: ",
                      state.ref().is_from_c ? "set loadable, or save and load, in the state's steplog_value"
                                            : "call session.start(state, steplog::with_loading)"));
    }
    // A game that restores a state need not make the captures that first led to it.
    check_restored(start, state);
  } catch (const Error& error) {
    if (error.code() == Errc::misuse) throw;
    give_up(error, "the first state", nullptr);
  }
}

void Verifier::step_completed(const SessionCore& core, std::uint64_t index, const Entry* replayed) {
  if (replayed == nullptr || cursor_.is_script()) return;
  if (!replayed->notes.empty()) check_all_captures_taken(*replayed, index);
  check_step(*replayed, core.state());
}

void Verifier::rewound(const SessionCore& core) {
  if (cursor_.is_script()) return;
  if (core.index() == log_.start().index) return check_start(log_.start(), core.state());
  cursor_.move_to(core.index() - 1);
  if (cursor_.next() != nullptr) check_step(*cursor_.next(), core.state());
}

void Verifier::run_ending(const SessionCore& core, Conclusion& conclusion) {
  check_ending(core.next_to_complete(), conclusion);
  if (gave_up_) conclusion.log_is_complete = false;
  Finding& finding = conclusion.finding = finding_;
  if (by_common_fields_ && !finding.actual_hash && !gave_up_) layout_->fields().conclude(finding);
  finding.layout_changes.insert(finding.layout_changes.end(), input_changes_.begin(), input_changes_.end());
  if (skipped_steps_ != 0) finding.warnings.push_back(skipped_steps_warning(skipped_steps_));
  const std::string changed_types = core.state().remarks().types_with_new_hashes();
  if (finding.expected_hash && !changed_types.empty() && is_from_release_1(log_.header()))
    finding.warnings.push_back(new_hash_warning(changed_types));
  if (!steps_matched(finding.verdict)) return;
  if (steps_without_hash_ != 0) finding.warn(unchecked_tail_warning(steps_without_hash_));
  if (!hash_changed_ && finding.hashes_checked > 1) finding.warn(std::string(constant_hash_warning));
}

void Verifier::check_ending(std::uint64_t next_index, const Conclusion& conclusion) {
  const bool in_step = conclusion.inside_replayed_step;
  if (in_step && !cursor_.current().finished) {
    // The player, too, quit from inside this step and finished the Session.
    if (conclusion.by_finish && cursor_.next() == nullptr && log_.ending().has_end_record)
      return fail(Verdict::incomplete, std::nullopt, left_step_again_message(log_.name(), next_index));
    return fail(
        Verdict::exited_early, next_index,
        cat("the game stopped inside step ", next_index, ", which never finished when it was recorded"));
  }
  if (in_step || !cursor_.started() || (cursor_.next() != nullptr && !conclusion.reached_stop)) {
    return fail(Verdict::exited_early, next_index,
                cat("the game stopped ", in_step ? "inside" : "before", " step ", next_index, ", and ",
                    cursor_.is_script() ? "the script" : "the log", " goes on"));
  }
  if (uncomparable_steps_ != 0) return give_up_judging(uncomparable_tail_message(uncomparable_steps_));
  if (conclusion.reached_stop || cursor_.is_script()) return;
  if (const Ending& ending = log_.ending(); ending.verdict != Verdict::match) {
    const std::optional<std::uint64_t> fatal = cursor_.first_unfinished();
    fail(
        ending.verdict, std::nullopt,
        ending.message + (fatal ? cat("; step ", *fatal, " never finished when recorded, and did now") : ""));
  } else if (finding_.hashes_checked == 0) {
    fail(Verdict::error, std::nullopt,
         cat(log_.name(), ": holds no steps with a hash, so there is nothing to compare"));
  }
}

void Verifier::check_restored(const Start& saved, CurrentState& state) {
  if (failed()) return;
  skipped_steps_ += saved.index - std::min(saved.index, first_uncounted_);
  first_uncounted_ = std::max(first_uncounted_, saved.index);
  steps_without_hash_ = uncomparable_steps_ = 0;
  check_start(saved, state);
  if (finding_.verdict == Verdict::start_differs && !finding_.has_other_layout())
    finding_.message =
        cat("the state that was saved before step ", saved.index, " is another once it is loaded");
}

void Verifier::check_start(const Start& start, CurrentState& state) {
  if (failed() || !start.hash) return;
  last_hash_ = start.hash;
  const Judgment result = judge(start, state, start.index);
  if (result == Judgment::match) compare_unhashed(start, state, std::nullopt);
  if (result == Judgment::differs) fail_by_state(start, state, std::nullopt);
}

Judgment Verifier::judge(const Checkpoint& expected, CurrentState& state, std::uint64_t moment) {
  if (state.hash() == expected.hash) {
    if (by_common_fields_ || !expected.notes.empty()) layout_->note_match(expected, state, moment);
    return Judgment::match;
  }
  if (!by_common_fields_) return Judgment::differs;
  const Judgment result = layout_->compare(expected, state, moment, finding_);
  if (result == Judgment::nothing_in_common) give_up_judging(std::string(finding_.message));
  return result;
}

void Verifier::fail_by_state(const Checkpoint& expected, CurrentState& state,
                             std::optional<std::uint64_t> step) {
  fail(step ? Verdict::diverged : Verdict::start_differs, step, "");
  if (step && steps_without_hash_ != 0 && !finding_.earliest_step)
    finding_.earliest_step = *step - steps_without_hash_;
  if (is_from_release_1(log_.header())) look_at_types(state);
  finding_.expected_hash = expected.hash;
  finding_.actual_hash = state.hash();
  if (by_common_fields_) {
    compare_unhashed(expected, state, step);
  } else {
    explain(expected, state, step ? *step + 1 : std::max(log_.start().index, first_uncounted_));
  }
  describe_mismatch(finding_, log_.start().find(NoteKind::stages) != nullptr);
  if (by_common_fields_) layout_->fields().conclude(finding_);
}

void Verifier::give_up_judging(std::string_view reason) {
  if (failed()) return;
  fail(Verdict::error, std::nullopt, cat(log_.name(), ": ", reason));
  finding_.coverage->is_undecided = true;
}

void Verifier::note_input_change(const LayoutChange& change) {
  if (std::find(input_changes_.begin(), input_changes_.end(), change) == input_changes_.end())
    input_changes_.push_back(change);
}

void Verifier::warn(std::string text) {
  const auto is_same = [&text](const Warning& warning) { return warning.text == text; };
  if (std::none_of(finding_.warnings.begin(), finding_.warnings.end(), is_same))
    finding_.warn(std::move(text));
}

void Verifier::check_step(const Entry& entry, CurrentState& state) {
  if (failed() || !entry.finished) return;
  try {
    compare_hashes(entry, state);
  } catch (const Error& error) {
    if (error.code() == Errc::misuse) throw;
    give_up(error, "the saved state", &entry);
  }
}

void Verifier::compare_hashes(const Entry& entry, CurrentState& state) {
  const bool is_new = entry.step.index >= first_uncounted_;
  if (is_new) first_uncounted_ = entry.step.index + 1;
  const Judgment result = entry.hash ? judge(entry, state, entry.step.index + 1) : Judgment::unchecked;
  if (result == Judgment::differs) return fail_by_state(entry, state, entry.step.index);
  if (!is_new || result == Judgment::nothing_in_common) return;
  if (result == Judgment::unchecked) {
    ++steps_without_hash_;
    if (entry.hash) ++uncomparable_steps_;
    return;
  }
  finding_.steps_checked += std::exchange(steps_without_hash_, 0) + 1;
  uncomparable_steps_ = 0;
  ++finding_.hashes_checked;
  hash_changed_ = hash_changed_ || (last_hash_ && last_hash_ != entry.hash);
  last_hash_ = entry.hash;
  if (!entry.notes.empty()) compare_unhashed(entry, state, entry.step.index);
}

void Verifier::compare_unhashed(const Checkpoint& expected, CurrentState& state,
                                std::optional<std::uint64_t> step) {
  const Value* saved = expected.state();
  // This is done ever more rarely, since a log may have a state for every step.
  if (saved != nullptr && saved->size() <= max_input_bytes && std::has_single_bit(++saved_states_))
    look_at_types(state);
  // The token may also be a byte of a name, which only costs a needless comparison.
  if (saved != nullptr &&
      std::memchr(saved->shape.data(), static_cast<int>(Tag::unhashed), saved->shape.size()) != nullptr) {
    compare_unhashed_fields(*saved, state.fields(), step, finding_);
  }
}

// Only encoding the state makes remarks on its types.
void Verifier::look_at_types(CurrentState& state) {
  try {
    state.hashed_fields();
  } catch (const Error&) {  // A state may be too deep to encode, and still have a hash.
  }
}

void Verifier::explain(const Checkpoint& expected, CurrentState& state, std::uint64_t moment) {
  explain_difference(
      finding_, [&] { return layout_->fields().suspects_changes(expected, &state.hashed_fields(), moment); },
      [&] { compare_all_fields(expected, state); },
      [&](Finding& shared) {
        layout_->compare(expected, state, moment, shared);
        return layout_->fields().changes();
      });
}

// The game's side is worked out only as far as the log has something to compare it with.
void Verifier::compare_all_fields(const Checkpoint& expected, CurrentState& state) {
  CheckpointView actual{state.hash()};
  Fingerprinter fingerprinter(0);
  if (expected.state() != nullptr) {
    actual.state = &state.fields();
  } else if (!expected.fingerprints.empty()) {
    const auto paths = std::span(log_.paths()).first(expected.fingerprints.size());
    fingerprinter.follow(paths);
    actual.fingerprints = {paths, state.fingerprints(fingerprinter)};
  }
  compare_checkpoints(CheckpointView::of(expected, log_.paths()), actual, finding_);
}

void Verifier::check_capture(std::string_view name, const LogCursor::Captures& captures) {
  const Note* due = captures.queue.due();
  if (!checks_captures_ || (due != nullptr ? due->name == name : captures.may_be_partial)) return;
  fail_capture(captures.entry != nullptr ? std::optional(captures.entry->step.index) : std::nullopt, name,
               cat("the game captures '", printable(name), "', where the recording has ",
                   due != nullptr ? cat('\'', printable(due->name), '\'') : "no capture"));
}

void Verifier::check_all_captures_taken(const Checkpoint& checkpoint, std::optional<std::uint64_t> step) {
  if (const Note* left = checks_captures_ ? checkpoint.find(NoteKind::capture) : nullptr) {
    fail_capture(
        step, left->name,
        cat("the recording captured '", printable(left->name), "', and the game did not ask for it"));
  }
}

void Verifier::give_up(const Error& error, std::string_view what, const Entry* entry) {
  gave_up_ = true;
  if (is_unjudged(finding_.verdict)) return;
  std::string where = cat(log_.name(), ": ", what);
  if (entry != nullptr) where += cat(" of step ", entry->step.index);
  if (const Note* line = entry != nullptr ? entry->find(NoteKind::script_line) : nullptr) where = line->name;
  if (error.code() == Errc::layout_changed) where += " does not fit the game";
  const bool is_bad_value =
      error.code() == Errc::damaged || (error.code() == Errc::limit && !cursor_.is_script());
  finding_.verdict = is_bad_value ? Verdict::damaged : Verdict::error;
  finding_.message = cat(where, ": ", error.what());
}

void Verifier::fail(Verdict verdict, std::optional<std::uint64_t> step, std::string message) {
  if (failed()) return;
  finding_.verdict = verdict;
  finding_.step = step;
  finding_.message = std::move(message);
}

void Verifier::fail_capture(std::optional<std::uint64_t> step, std::string_view name,
                            const std::string& message) {
  if (failed()) return;
  fail(step ? Verdict::diverged : Verdict::start_differs, step,
       cat(step ? cat("at step ", *step) : "before the first step", ' ', message));
  finding_.fields.push_back({Change::capture, FieldPath(std::string(name)), {}, {}});
}

}  // namespace steplog::detail
