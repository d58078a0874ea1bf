#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/diff/drifts.hpp"
#include "cli/diff/slips.hpp"
#include "cli/frames/pictures.hpp"
#include "cli/game/game.hpp"
#include "cli/plot/plot.hpp"
#include "cli/report/blamed_line.hpp"
#include "cli/report/evidence.hpp"
#include "cli/report/symptom.hpp"
#include "cli/symbols/call_sites.hpp"
#include "log/language.hpp"
#include "log/reader.hpp"
#include "recover/recover.hpp"

namespace steplog::cli {

/// Steps in a row that had one input.
struct InputRun {
  std::uint64_t first;
  std::uint64_t last;
  Value input;
};

/// What a report says about the recording itself.
struct LogFacts {
  Header header;
  /// The steps that it holds. The end is unknown if the log was not closed and was not read through.
  std::uint64_t first_index = 0;
  std::optional<std::uint64_t> end_index{};
  /// The inputs that lead up to the failing step.
  std::vector<InputRun> inputs{};
};

/// What only `diff` reports.
struct DiffFacts {
  /// The name of the second log.
  std::string other;
  /// The step from which the runs are equal again to the end.
  std::optional<std::uint64_t> rejoins{};
  std::vector<Slip> slips{};
  std::vector<Drift> drifts{};
  bool odd_one_out = false;
  Declarations declared{};
};

/// What `check` or `why` has found to make runs differ.
struct Cause {
  std::string name;
  /// Where the runs part.
  Finding finding;
  /// The step before which the state was restored, if that is how it was shown.
  std::optional<std::uint64_t> restored_at;
  std::string evidence;
  /// For a cause that tracing has found: the change that bears out the evidence, and what came of it.
  std::string proof;
  std::vector<CallSite> sites;
  /// The best comes first.
  std::vector<BlamedLine> lines;
  std::string fix;
  /// The command that shows it again, and the `debug` command that stops there.
  std::string command;
  std::string debug;
  /// Whether the log's hash was reproduced, or an experiment repeated. Otherwise only the log points to it.
  bool is_confirmed = true;
  /// Whether some run has shown it by doing, in the failing step, just what the log says.
  bool reproduces_log = false;
  /// What `debug` needs to bring it about: the name of the conditions, and the step that runs began with.
  std::string conditions;
  std::optional<std::uint64_t> from;
  /// Whether a plain replay shows it between two steps.
  bool is_between_steps = false;
};

/// What only `check` and `why` report.
struct CheckFacts {
  std::vector<Cause> causes;
  /// The names of the causes that it looked for and did not find.
  std::vector<std::string> ruled_out;
  /// The causes that it could not try, each with the reason.
  Pairs not_tried;
  /// What is worth a look, though nothing has shown it to be the cause.
  std::vector<std::string> hints;
  /// The lines that have a part in the failure, but belong to no cause.
  std::vector<BlamedLine> lines;
  /// The command of this build, if several were checked.
  std::string build;
  bool odd_one_out = false;
  /// The command of the build that the expected side comes from, if that is not the recording.
  std::string compared_with;
};

/// What a report shows beside its text.
struct Attachments {
  Pictures pictures;
  std::vector<Plot> plots;
  /// The path of the failing run's own log, if that was kept.
  std::string run_log;
};

/// All that a report says about one recording. A verb fills it in, `result_json` turns it into JSON, and
/// every other kind of report is made from that JSON. A verb that has more to say adds a part of its own, as
/// `diff` does.
struct Outcome {
  std::string recording;
  Finding finding;
  /// This is absent if the recording could not be opened.
  std::optional<LogFacts> log;
  /// The header that the game would write, or that of the second log.
  std::optional<Header> actual;
  std::optional<Death> death;
  std::vector<Evidence> evidence;
  /// The values that were worked out from the log's hash and fingerprints.
  Recovery recovered;
  /// Whether those take the place of the paths that the fingerprints name.
  bool shows_recovered_as_fields = false;

  /// If the layout has changed and `finding` is by all fields: what the common ones alone give.
  std::optional<Finding> shared;
  std::optional<DiffFacts> diff;
  std::optional<CheckFacts> check;
  /// For `triage`.
  std::optional<Symptom> symptom;
  /// For `frames`, the name of the frame.
  std::string frame;
  /// For `rerecord` and `frames --record`, whether the new file differs from the old.
  std::optional<bool> renewed;

  Attachments attachments;
  std::vector<std::string> notes;
  /// The next command worth running.
  std::string next;
  double seconds = 0;
};

using detail::is_scripted;
/// Whether the game that has run is written in Python or Lua.
inline bool is_scripted(const Outcome& outcome) { return outcome.actual && is_scripted(*outcome.actual); }

/// Returns the lines of all the causes in order, and then the others.
std::vector<BlamedLine> best_lines(const CheckFacts& check);

/// Returns the outcome of a job that could not be done.
Outcome failed_outcome(const Path& recording, const Error& error);
/// Returns the outcome of a run of `log`, without the context that `add_context` gives.
Outcome outcome_of(GameRun run, const LogReader& log);
/// Fills in what `log` can tell about a failure: which steps it holds, and the inputs up to the failing step.
/// `outcome.log` must be present.
void add_context(LogReader& log, Outcome& outcome);

}  // namespace steplog::cli
