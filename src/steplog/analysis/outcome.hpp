#pragma once

#include <functional>

#include "steplog/base/finding.hpp"
#include "steplog/diff/drifts.hpp"
#include "steplog/diff/slips.hpp"
#include "steplog/driver/game.hpp"
#include "steplog/log/reader.hpp"

namespace steplog::detail {

/// Told the fraction of a job that is done, or a negative number if its size is unknown.
using OnProgress = std::function<void(double)>;

/// Steps in a row that had one input.
struct InputRun {
  std::uint64_t first;
  std::uint64_t last;
  Value input;
};

struct CallSite {
  /// What was called, and from where.
  std::string call;
  std::string function;
  std::string file;
  std::uint64_t line;

  /// "rand in spawn() at game.cpp:12".
  [[nodiscard]] std::string describe() const;
  friend bool operator==(const CallSite&, const CallSite&) = default;
};

/// A source of nondeterminism that `check` has shown.
struct Cause {
  std::string name;
  /// Where the runs part.
  Finding finding;
  /// The step before which the state was restored, if that is how it was shown.
  std::optional<std::uint64_t> restored_at;
  std::string evidence;
  std::vector<CallSite> sites;
  std::string fix;
  std::string command;
};

/// One number over a range of steps, in one run or two.
struct Plot {
  /// A NaN is a break in the line.
  struct Point {
    std::uint64_t step;
    double value;
  };
  struct Trace {
    std::string name;
    std::vector<Point> points;
  };

  std::string path;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::optional<std::uint64_t> divergence;
  std::vector<Trace> traces;
};

/// All that a report says about one recording.
struct Outcome {
  std::string recording;
  /// For a diff, the second log.
  std::string other;
  Finding finding;
  /// The recording's, and that of the game or the second log.
  std::optional<Header> expected;
  std::optional<Header> actual;
  /// The steps that the recording holds.
  std::uint64_t first_index = 0;
  std::optional<std::uint64_t> end_index;
  /// Those that lead up to the failing step.
  std::vector<InputRun> inputs;
  std::optional<Death> death;
  /// For a diff: the step from which the runs are equal again to the end.
  std::optional<std::uint64_t> rejoins;
  std::vector<Slip> slips;
  std::vector<Drift> drifts;
  /// For `check`: what it found, what it looked for in vain, and what it could not try, with the reason.
  std::vector<Cause> causes;
  std::vector<std::string> ruled_out;
  Pairs not_tried;
  /// For `check` with several builds: this one's command.
  std::string build;
  bool odd_one_out = false;
  /// For `frames`: the frame's name.
  std::string frame;
  /// PNGs, as "expected", "actual" and "difference".
  std::map<std::string, Buffer> pictures;
  std::vector<Plot> plots;
  /// The failing run's own log, if it was kept.
  std::string run_log;
  /// For `rerecord` and `frames --record`: whether the new file differs from the old.
  std::optional<bool> renewed;
  std::vector<std::string> notes;
  /// The next command worth running.
  std::string next;
  double seconds = 0;
};

/// The outcome of a job that could not be done.
Outcome failed_outcome(const Path& recording, const Error& error);

/// Fills in what `log` can tell about a failure: its extent, and the inputs up to the failing step.
void add_context(LogReader& log, Outcome& outcome);

/// "steplog VERB --game GAME FILE", quoted for a shell.
std::string command_line(std::string_view verb, const Game& game, std::string_view recording);
std::string command_line(std::string_view verb, std::string_view recording);

}  // namespace steplog::detail
