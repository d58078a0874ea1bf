#include "cli/logs/changes.hpp"

#include "compare/checkpoints.hpp"
#include "compare/values.hpp"

namespace steplog::cli {

std::vector<Difference> StepChanges::state_fields() const {
  std::vector<FieldPath> paths;
  if (state) {
    for (const auto& fingerprint : state->fingerprints) paths.emplace_back(fingerprint.first);
  }
  put_sizes_first(paths);
  std::vector<Difference> fields;
  fields.reserve(paths.size());
  for (FieldPath& path : paths) fields.push_back({Change::fingerprint, std::move(path), {}, {}});
  return fields;
}

std::vector<Difference> StepChanges::input_fields() const {
  if (changed_input.empty()) return {};
  std::vector<Difference> fields =
      compare_as_data(Tree(changed_input).root(), Tree(logged_input).root()).hashed;
  for (Difference& field : fields) field.path = FieldPath("input").followed_by(field.path);
  return fields;
}

StepChanges changes_of(const Entry& entry) {
  const Note* input = entry.find(NoteKind::changed_input);
  if (input == nullptr) return {changed_state_in(entry), {}, {}};
  return {changed_state_in(entry), entry.input, input->value};
}

std::map<std::uint64_t, StepChanges> changes_between(LogReader& log, std::uint64_t first, std::uint64_t end) {
  std::map<std::uint64_t, StepChanges> all;
  log.seek(first);
  for (Entry entry; log.position() < end && next_entry(log, entry, {});) {
    StepChanges changes = changes_of(entry);
    if (changes.state || !changes.changed_input.empty()) all.emplace(entry.step.index, std::move(changes));
  }
  return all;
}

// The log says it again after each saved state.
bool is_watched(LogReader& log, std::uint64_t step) {
  bool is_on = false;
  log.seek_keyframe(step);
  for (Entry entry; log.position() <= step && next_entry(log, entry, {});)
    is_on = watching_in(entry).value_or(is_on);
  return is_on;
}

std::string listed_paths(std::span<const Difference> fields) {
  std::vector<std::string> paths;
  for (const Difference& field : fields) paths.push_back(field.path.shown());
  return listed(paths);
}

std::string describe_state_change(std::uint64_t step, const StepChanges& changes) {
  const std::string paths = listed_paths(changes.state_fields());
  return fmt::format(
      "the state changed {}{}{}",
      step == 0 ? "between the start and step 0" : fmt::format("between steps {} and {}", step - 1, step),
      paths.empty() ? "" : ", in ", paths);
}

std::string describe_input_change(std::uint64_t step, const StepChanges& changes) {
  const std::string paths = listed_paths(changes.input_fields());
  return fmt::format("the input of step {} changed after it was logged{}{}", step,
                     paths.empty() ? "" : ", in ", paths);
}

}  // namespace steplog::cli
