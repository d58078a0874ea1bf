#pragma once

#include "cli/check/examiner.hpp"

// Turns experiments into what a report says: the causes, what is ruled out, and what was not tried.
namespace steplog::cli {

/// Whether two findings share a field, or one of them has none to tell by.
bool may_be_one_bug(const Finding& a, const Finding& b);

bool is_of(const Cause& cause, CauseKind kind);
/// `cause` must have its name.
CauseKind kind_of(const Cause& cause);
/// Takes the causes that the game's language cannot have off the list of those that were not tried.
void drop_causes_of_other_languages(Outcome& outcome);
bool has_cause(const CheckFacts& check, CauseKind kind);
bool is_ruled_out(const CheckFacts& check, CauseKind kind);

/// Returns the reason why a cause that `root` could have brought about is listed as not tried.
std::string hidden_by(CauseKind root);

/// Gives a cause its name, its usual fix and its `debug` command, and adds it to `outcome.check`.
void add_cause(CauseKind kind, Cause cause, const Game& game, Outcome& outcome);

/// Gives a cause of `outcome` another name, and the usual fix of that, unless it has such a cause already.
void rename_cause(CauseKind kind, Cause& cause, Outcome& outcome);

/// Adds all that the experiments have shown to `outcome.check`. The causes go by their first step, after any
/// that gives the log's own hash. `from` is the step that their log began with, if that was an excerpt.
void take_experiments(const std::vector<Experiment>& experiments, const Game& game,
                      std::optional<std::uint64_t> from, Outcome& outcome);

/// Whether the log shows that the player's machine was like this one, in all that this cause depends on.
bool is_excluded_by_log(std::string_view cause, const Outcome& outcome);

/// For a replay that differs from its log: a cause that did not show here may still have struck the player.
/// So this keeps under `ruled_out` only those that the log leaves no room for.
void leave_room_for_player(Outcome& outcome);

/// Returns what the experiments need to explain the failure in `outcome`.
Question question_of(const Outcome& outcome);

/// Adds hints about the files and variables that the pinned run has read, and that the log knows nothing of.
void add_unlogged_reads(const PinnedRun& run, Outcome& outcome);

/// Returns the setting under which the probe reports the calls to libm in a step.
std::string libm_setting(std::uint64_t step);
/// Replays a log up to a step, and returns those calls.
std::vector<CallSite> libm_calls_in(PinnedRunner& runner, const Path& log, std::uint64_t step);
/// Adds a hint for each call to libm in the failing step, which is where builds commonly part.
void name_libm_calls(const std::vector<CallSite>& calls, std::uint64_t step, std::vector<std::string>& hints);

}  // namespace steplog::cli
