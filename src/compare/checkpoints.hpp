#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compare/finding.hpp"
#include "log/entry.hpp"

// Turns two states that should be equal into a Finding. Replays, rewinds and `diff` all go through here.
namespace steplog::detail {

/// The fingerprints of one state, each beside its path.
struct Fingerprints {
  std::span<const std::string> paths;
  std::span<const std::uint16_t> values;
};

/// What is known of a state at one moment, whether it comes from a log or from a running game. It owns
/// nothing.
struct CheckpointView {
  /// `paths` is the table of the log that `checkpoint` is from.
  static CheckpointView of(const Checkpoint& checkpoint, std::span<const std::string> paths) {
    return {checkpoint.hash, {paths, checkpoint.fingerprints}, checkpoint.state()};
  }

  std::optional<std::uint64_t> hash;
  Fingerprints fingerprints{};
  /// Null if the whole state is not known.
  const Value* state = nullptr;
};

/// Puts both hashes in `finding`, and the fields that differ. It gives their values if both sides have the
/// whole state, and otherwise only the paths whose fingerprints differ. Throws `Errc::damaged` or
/// `Errc::limit` if a state cannot be read.
void compare_checkpoints(const CheckpointView& expected, const CheckpointView& actual, Finding& finding);

/// Replaces the fields in `finding` with those that differ between two whole states. A member that one
/// of them lacks is data, unless `finding` already has it as a change of layout.
void compare_states(const Value& expected, const Value& actual, Finding& finding);

/// For two states with equal hashes: notes the saved but unhashed fields that differ after `step`, or at the
/// start if there is no step. Only the first difference of each field is kept, since that one is likeliest to
/// be a cause.
void compare_unhashed_fields(const Value& expected, const Value& actual, std::optional<std::uint64_t> step,
                             Finding& finding);

/// Returns the paths whose fingerprints differ, with the sizes of lists first. The two tables may differ. A
/// path that only one of them has is counted towards the nearest path above it that both have.
std::vector<FieldPath> changed_paths(Fingerprints a, Fingerprints b);

/// Sorts the paths of fingerprints for a report: the sizes of lists first, and the whole state last.
void put_sizes_first(std::vector<FieldPath>& paths);

/// Writes the message of a finding that the state differs, at the start or at a step.
void describe_mismatch(Finding& finding, bool has_stages);

/// For a state that is made of stages: lists the stages that hold the fields, and adds them to the message.
void name_stages(Finding& finding);

}  // namespace steplog::detail
