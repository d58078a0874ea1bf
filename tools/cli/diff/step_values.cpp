#include "cli/diff/step_values.hpp"

#include "value/lookup.hpp"

namespace steplog::cli {

std::optional<Value> StepValues::at(const Entry& entry, const FieldPath& path) {
  for (const Note& note : entry.notes) {
    if (note.kind == NoteKind::watch && note.name == path.text()) return note.value;
  }
  const Value* state = is_full_ ? entry.state() : nullptr;
  return state != nullptr ? value_at(states_.open(*state), path) : std::nullopt;
}

std::optional<double> StepValues::number_at(const Entry& entry, const FieldPath& path) {
  const std::optional<Value> value = at(entry, path);
  if (!value) return std::nullopt;
  const Field field = through_choices(values_.open(*value));
  return is_scalar(field.tag()) ? std::optional(field.real()) : std::nullopt;
}

}  // namespace steplog::cli
