#pragma once

#include "cli/report/blamed_line.hpp"
#include "cli/trace/step_run.hpp"

// The ways to find the line of a failure. This is all that the rest of the command uses of tracing. The calls
// exist on every platform, and where they cannot work their results say why. They throw only Interrupted, or
// an Error if the game cannot be started.
namespace steplog::cli {

/// What tracing has shown to be at fault, where it can tell.
enum class Culprit { unknown, outside_value, write_between_steps, unset_memory, invalid_memory, build };

struct Traced {
  /// The best comes first.
  std::vector<BlamedLine> lines{};
  Culprit culprit = Culprit::unknown;
  /// These two are set with a culprit: "step 61 reads Dig::menu_open, which is not in the state", and "with
  /// true in place of false, the rest of the log matches".
  std::string summary{};
  std::string proof{};
  /// For an outside value, the function that last set it, if that is known.
  std::string setter{};
  /// Whether any change was tried.
  bool has_searched = false;
  /// Whether a change gave the log's hash, and whether the later steps bear out that it is what happened.
  bool reproduces_log = false;
  bool is_convincing = false;
  std::vector<std::string> hints{};
  /// Says what could not be done, and why. It completes "no line was found, because ...".
  std::string obstacle{};
};

/// The result for a failure that has no step to trace.
inline Traced differs_once_loaded() {
  return {.obstacle = "the state differs as soon as it is loaded, before any step runs"};
}

/// What a log tells of the steps at which a replay fails.
struct Oracle {
  /// The fields that differ, with the log's values if those are known.
  std::vector<Difference> fields;
  /// The step before which the traced runs stop, and whether that is the end of the whole recording.
  std::uint64_t last_end = 0;
  bool is_whole_log = false;
  /// The respects in which the player's build is known to differ from this one.
  bool has_other_compiler = false;
  bool has_other_optimization = false;
  bool has_other_library = false;
  bool has_other_fusing = false;
  bool has_other_math = false;
  /// Whether the build is known to be the cause, so that only the variables that went into the fields are
  /// tried.
  bool blames_build = false;
  /// The time that a search or Valgrind may take, if the user has chosen that.
  std::optional<double> seconds{};
};

/// Says why this command cannot trace at all, or is empty if it can.
std::string_view tracing_obstacle();

/// The second of two runs that are compared.
struct OtherRun {
  StepRun run;
  /// For sentences: "the reference".
  std::string name;
  /// Whether what sets it apart from the first run is where things lie in memory.
  bool varies_addresses = false;
};

/// Traces the same steps in two runs, and finds where they part. Runs of one program are compared instruction
/// by instruction, and runs of two by the values that they compute.
Traced compare_runs(const StepRun& own, const OtherRun& other);

/// Searches for the smallest change to the steps that gives the log's hash. If the game fails otherwise as
/// `run.prepare` starts it, it is started plainly instead.
Traced search_steps(const StepRun& run, const Oracle& oracle);

/// Finds the lines that write to some fields between the first step and the one before it.
Traced find_writes_between_steps(const StepRun& run, const std::vector<Difference>& fields);

/// Finds the lines at which the steps change the floating-point mode.
Traced find_float_mode_changes(const StepRun& run);

enum class ValgrindTool { memcheck, helgrind };

/// Runs the game under Valgrind up to the end of the steps, and keeps the errors that bear on the oracle's
/// fields or lie on one of the `suspects`. If that cannot be done, a hint says why. Where no race bears on
/// them, it gives the lines that look whether another thread is done.
Traced ask_valgrind(ValgrindTool tool, const StepRun& run, const Oracle& oracle,
                    const std::vector<BlamedLine>& suspects);

}  // namespace steplog::cli
