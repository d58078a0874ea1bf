#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "steplog/base/bytes.hpp"
#include "steplog/clock/clock.hpp"

namespace steplog::detail {

/// These numbers are part of the format. A reader keeps notes of kinds that it does not know.
enum class NoteKind : std::uint8_t {
  state = 1,    ///< The whole state after the step: a keyframe.
  capture,      ///< A value from outside the simulation.
  marker,       ///< A name that the game gave this moment.
  dropped,      ///< How many steps the clock dropped before this one.
  float_mode,   ///< The floating-point mode, named, on a step that ended in another than the one before.
  script_line,  ///< Where in a script the input comes from, and for how many steps it holds.
  watch,        ///< The value of a watched field after the step, under its path.
  stages,       ///< On the start: the members of the state are stages.
};

struct Note {
  NoteKind kind;
  std::string name;
  Value value;
};

/// What a log knows about one moment: before its first step, or after any.
struct Checkpoint {
  std::optional<std::uint64_t> hash;
  /// One for each of the first so many paths of the log's table.
  std::vector<std::uint16_t> prints;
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

/// Makes `later` fit to be the start of a copy of the log that starts with `first`.
void keep_lasting_notes(const Start& first, Start& later);

void put_note(Buffer& out, const Note& note);
Note get_note(ByteReader& in);

/// Appends `paths` after a count, and reads them back onto the end of a table.
void put_paths(Buffer& out, std::span<const std::string> paths);
void get_paths(ByteReader& in, std::vector<std::string>& table);

/// Fingerprints are stored as a bit for each that changed, in `control`, and the changed ones, in `values`.
/// Those may be one buffer. `previous` is brought up to date.
void put_prints(std::span<const std::uint16_t> prints, std::vector<std::uint16_t>& previous, Buffer& control,
                Buffer& values);
void get_prints(ByteReader& control, ByteReader& values, std::size_t table_size,
                std::vector<std::uint16_t>& previous);

/// The payload of a start record, or of a live log's done record.
void put_checkpoint(Buffer& out, std::uint64_t index, std::optional<std::uint64_t> hash,
                    std::span<const std::uint16_t> prints, std::vector<std::uint16_t>& previous);
/// Reads what follows the index.
void get_checkpoint(ByteReader& in, std::size_t table_size, std::vector<std::uint16_t>& previous,
                    Checkpoint& into);

}  // namespace steplog::detail
