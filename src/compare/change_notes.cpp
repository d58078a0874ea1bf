#include "compare/change_notes.hpp"

#include "steplog/detail/archive/archives.hpp"

namespace steplog::detail {

template <class Archive>
void serialize(Archive& ar, ChangedState& it) {
  ar(cereal::make_nvp("hash", it.hash), cereal::make_nvp("fingerprints", it.fingerprints));
}

Note note_of(const ChangedState& changed) { return {NoteKind::changed_state, {}, encode(changed)}; }

std::optional<ChangedState> changed_state_in(const Entry& entry) {
  const Note* note = entry.find(NoteKind::changed_state);
  if (note == nullptr) return std::nullopt;
  ChangedState changed;
  try {
    Loader().load(Tree(note->value).root(), changed, Fit::tolerant, max_input_bytes);
  } catch (const Error& error) {
    throw Error(Errc::damaged, error.what());
  }
  return changed;
}

Note watching_note(bool is_watching) { return {NoteKind::watching, is_watching ? "on" : "off", {}}; }

std::optional<bool> watching_in(const Entry& entry) {
  const Note* note = entry.find(NoteKind::watching);
  return note != nullptr ? std::optional(note->name == "on") : std::nullopt;
}

}  // namespace steplog::detail
