#pragma once

#include <functional>

#include "steplog/base/finding.hpp"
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
