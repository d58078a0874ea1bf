#pragma once

#include <map>
#include <optional>

#include "log/entry.hpp"

// The notes with which a log says that the state changed between two steps. docs/format.md describes them.
namespace steplog::detail {

/// The state as a step began, if that was not how the step before had left it.
struct ChangedState {
  std::uint64_t hash = 0;
  /// The fingerprints that had changed, by their paths.
  std::map<std::string, std::uint16_t> fingerprints;

  friend bool operator==(const ChangedState&, const ChangedState&) = default;
};

Note note_of(const ChangedState& changed);
/// Returns nothing if the step has no such note. Throws `Errc::damaged` if the note cannot be read.
std::optional<ChangedState> changed_state_in(const Entry& entry);

/// Returns the note which says whether the steps from this one on are watched for changes.
Note watching_note(bool is_watching);
/// Returns what such a note on the step says, or nothing if it has none.
std::optional<bool> watching_in(const Entry& entry);

}  // namespace steplog::detail
