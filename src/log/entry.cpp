#include "log/entry.hpp"

#include <algorithm>

namespace steplog::detail {

bool is_from_between_steps(const Note& note) {
  return note.kind == NoteKind::dropped || (note.kind == NoteKind::marker && !note.value.empty());
}

const Note* Checkpoint::find(NoteKind kind) const {
  const auto found =
      std::find_if(notes.begin(), notes.end(), [kind](const Note& n) { return n.kind == kind; });
  return found == notes.end() ? nullptr : &*found;
}

const Value* Checkpoint::state() const {
  const Note* note = find(NoteKind::state);
  return note == nullptr || note->value.empty() ? nullptr : &note->value;
}

void keep_lasting_notes(const Start& first, Start& later) {
  const Note* stages = first.find(NoteKind::stages);
  if (stages != nullptr && later.find(NoteKind::stages) == nullptr) later.notes.push_back(*stages);
}

}  // namespace steplog::detail
