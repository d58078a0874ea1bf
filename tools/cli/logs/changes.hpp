#pragma once

#include "cli/logs/reading.hpp"
#include "compare/change_notes.hpp"
#include "compare/finding.hpp"

// Reads what a log says about changes that were made outside its inputs.
namespace steplog::cli {

/// What changed around one step.
struct StepChanges {
  /// The state as the step began, if that was not as the step before had left it.
  std::optional<ChangedState> state;
  /// If the input changed during the step: as it was logged, and as it ended. Otherwise both are empty.
  Value logged_input;
  Value changed_input;

  /// The paths that `state` has, with the sizes of lists first.
  [[nodiscard]] std::vector<Difference> state_fields() const;
  /// The input that the game was left with is the expected side. Throws `Errc::damaged` if either cannot be
  /// read.
  [[nodiscard]] std::vector<Difference> input_fields() const;
};

/// Throws `Errc::damaged` if a note cannot be read.
StepChanges changes_of(const Entry& entry);

/// Returns the steps from `first` up to `end` that have any change, by their index.
std::map<std::uint64_t, StepChanges> changes_between(LogReader& log, std::uint64_t first, std::uint64_t end);

/// Whether the game that made the log was watching for changes at `step`.
bool is_watched(LogReader& log, std::uint64_t step);

/// These two return a sentence, such as "the state changed between steps 4 and 5, in dice.state".
std::string describe_state_change(std::uint64_t step, const StepChanges& changes);
std::string describe_input_change(std::uint64_t step, const StepChanges& changes);

/// Returns the paths of `fields` as a short list for a person.
std::string listed_paths(std::span<const Difference> fields);

}  // namespace steplog::cli
