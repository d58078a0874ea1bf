#include "cli/diff/step_values.hpp"

#include "steplog/detail/archive/encoder.hpp"
#include "value/lookup.hpp"

namespace steplog::cli {

std::optional<Value> input_value_at(const Field& input, const FieldPath& path) {
  const std::optional<PathCursor> rest = PathCursor(path).after("input");
  if (!rest) return std::nullopt;
  if (std::optional<Value> value = value_at(input, rest->rest())) return value;
  const std::optional<Field> list = field_at(input, rest->rest().parent());
  const std::string name = path.parts().back();
  if (!list || list->tag() != Tag::list || name.starts_with('[')) return std::nullopt;
  bool is_listed = false;
  for (const Field& element : list->children()) {
    if (element.tag() != Tag::text) return std::nullopt;
    is_listed = is_listed || element.text() == name;
  }
  return encode(is_listed);
}

std::optional<Value> StepValues::at(const Entry& entry, const FieldPath& path) {
  for (const Note& note : entry.notes) {
    if (note.kind == NoteKind::watch && note.name == path.text()) return note.value;
  }
  const Value* state = is_full_ ? entry.state() : nullptr;
  if (std::optional<Value> value = state != nullptr ? value_at(states_.open(*state), path) : std::nullopt)
    return value;
  return path.is_within(FieldPath("input")) ? input_value_at(states_.open(entry.input), path) : std::nullopt;
}

std::optional<double> StepValues::number_at(const Entry& entry, const FieldPath& path) {
  const std::optional<Value> value = at(entry, path);
  if (!value) return std::nullopt;
  const Field field = through_choices(values_.open(*value));
  return is_scalar(field.tag()) ? std::optional(field.real()) : std::nullopt;
}

}  // namespace steplog::cli
