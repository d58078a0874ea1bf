#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "steplog/clock.hpp"
#include "steplog/detail/base/bytes.hpp"

namespace steplog::detail {

/// These numbers are part of the format. A reader keeps notes of kinds that it does not know.
enum class NoteKind : std::uint8_t {
  state = 1,      ///< The whole state after the step: a keyframe.
  capture,        ///< A value from outside the simulation.
  marker,         ///< A name that the game gave this moment.
  dropped,        ///< How many steps the clock dropped before this one.
  float_mode,     ///< The floating-point mode, named, on a step that ended in another than the one before.
  script_line,    ///< Where in a script the input comes from, and for how many steps it holds.
  watch,          ///< The value of a watched field after the step, under its path.
  stages,         ///< On the start: the members of the state are stages.
  watching,       ///< Whether this step and the later ones were watched for the next two kinds of change.
  changed_state,  ///< The state as this step began, which is not what the step before had left.
  changed_input,  ///< The input as this step ended, which is not what was logged.
};

struct Note {
  NoteKind kind;
  std::string name;
  Value value;
};

/// Whether the game's loop made the note, and not its step. A replay does not make such a note again.
bool is_from_between_steps(const Note& note);

/// What a log knows about one moment: before its first step, or after any.
struct Checkpoint {
  std::optional<std::uint64_t> hash;
  /// One for each of the first so many paths of the log's table.
  std::vector<std::uint16_t> fingerprints;
  std::vector<Note> notes;

  /// The first note of a kind, or null.
  [[nodiscard]] const Note* find(NoteKind kind) const;
  [[nodiscard]] const Value* state() const;
};

/// A moment that a replay can begin from.
struct Start : Checkpoint {
  /// The step that comes next.
  std::uint64_t index = 0;
};

struct Entry : Checkpoint {
  Step step;
  Value input;
  /// False if the game took the input and never came to the end of the step.
  bool finished = false;
};

/// Copies the notes of `first` that hold for the whole log into `later`, so that a copy of the log can start
/// there.
void keep_lasting_notes(const Start& first, Start& later);

}  // namespace steplog::detail
