#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace steplog {

/// How a replay or a comparison came out. The numbers never change; new ones are added at the end.
enum class Verdict : std::uint8_t {
  match,             ///< Every hash that was compared is equal.
  diverged,          ///< The state differs after some step.
  start_differs,     ///< The state differs before the first step.
  inputs_differ,     ///< Two logs were given different inputs.
  length_differs,    ///< Two logs agree, but one has more steps.
  crashed,           ///< The game died.
  timed_out,         ///< The game, or one of its stages, stopped making progress.
  exited_early,      ///< The game stopped while there were still inputs to come.
  nondeterministic,  ///< The same build gave two results for the same inputs.
  damaged,           ///< The log is not as it was written.
  wrong_game,        ///< The log is of another game, or of another clock.
  error,             ///< Something else kept the run from being judged.
  incomplete,        ///< The log was cut short, but every step in it matches.
};

/// Returns the verdict's name as the command prints it, such as "start-differs". The text is never freed.
std::string_view to_string(Verdict verdict);

/// Returns the exit code for a verdict: 0 for a match, 1 for a difference, a crash or a hang, 2 if nothing
/// could be judged, and 3 for a log that was cut short.
int exit_code(Verdict verdict);

/// How a Session came out. A Session that only recorded gives `match`, or `error` if its recording stopped,
/// or `nondeterministic` if a rewind led to another state.
struct Result {
  Verdict verdict = Verdict::match;
  /// How many steps matched.
  std::uint64_t steps_checked = 0;
  /// How many hashes were compared to show that. It is less than `steps_checked` if not every step has a
  /// hash.
  std::uint64_t hashes_checked = 0;
  /// The first step that did not match, if a step is at fault.
  std::optional<std::uint64_t> step;
  /// The paths of the fields that differ there, such as `units[].hp`, as far as the log can tell.
  std::vector<std::string> fields;
  /// One line for a person, which includes any warnings. It may be empty.
  std::string message;

  /// Returns the exit code of the verdict, for `main` to return.
  [[nodiscard]] int exit_code() const { return steplog::exit_code(verdict); }
};

}  // namespace steplog
