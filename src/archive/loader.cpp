#include "steplog/detail/archive/load/loader.hpp"

namespace steplog::detail {

std::optional<Field> Loader::added_to_root(const Field& root, const char* name) {
  const std::vector<Node>& members = root.node().children;
  const bool has_any =
      root.tag() == Tag::structure && !members.empty() && members.back().name.starts_with("steplog_");
  return has_any ? root.member(name) : std::nullopt;
}

void Loader::forget_objects() {
  deferments_.clear();
  unhashed_deferments_.clear();
  shared_.clear();
  unhashed_shared_.clear();
  spare_copies_.clear();
  pointers_.clear();
  unhashed_depth_ = 0;
  virtual_bases_.forget_since(0);
}

void Loader::load_reference(const Field& field, void* pointer) {
  pointers_.push_back(
      {source_.number<std::uint64_t>(field), follows_paths_ ? field.label().value_or("") : ""});
  store_bytes(pointer, source_.fit() == Fit::tolerant ? Targets::placeholder() : nullptr);
}

void Loader::restore_pointers(const Field& root, const Root& state) {
  Targets targets;
  targets.begin(state, follows_paths_);
  if (!targets.restore(pointers_, source_.fit() == Fit::tolerant))
    source_.fail(root, "a saved pointer has no target in the state that was loaded");
}

// The game may go on with a state that failed to load, so no placeholder is left in it.
void Loader::abandon_pointers(const Root& state) {
  if (pointers_.empty() || source_.fit() != Fit::tolerant) return;
  Targets targets;
  targets.begin(state);
  targets.restore({}, true);
}

void Loader::load_deferments(const std::optional<Field>& list, Deferments& deferments) {
  if (!list) return;
  const std::size_t depth_before =
      std::exchange(unhashed_depth_, &deferments == &unhashed_deferments_ ? 1 : 0);
  Children fields = source_.elements(*list);
  deferments.drain([&](const Deferments::Walk& walk) {
    if (fields.left() == 0) source_.fail(*list, "the game defers more members than were saved");
    deferred_field_ = *fields;
    ++fields;
    walk(this);
  });
  if (fields.left() != 0) source_.fail(*list, "the game defers fewer members than were saved");
  unhashed_depth_ = depth_before;
}

void Loader::serializeDeferments() {
  load_deferments(source_.take_if_there(added_member::deferments), deferments());
  if (!unhashed_deferments_.empty())
    load_deferments(source_.take_if_there(added_member::unhashed_deferments), unhashed_deferments_);
}

void Loader::load_last_deferments(const Field& root) {
  load_deferments(added_to_root(root, added_member::last_deferments), deferments_);
  load_deferments(added_to_root(root, added_member::last_unhashed_deferments), unhashed_deferments_);
  if (!deferments_.empty() || !unhashed_deferments_.empty())
    source_.fail(root, "the game defers more members than were saved");
}

Loader::SharedPlace Loader::next_shared_place(const Field& field, const std::type_info& type) {
  SharedPlace place;
  const auto& aliases = source_.aliases();
  if (unhashed_depth_ != 0) {
    place.unhashed_number = unhashed_shared_.size();
    unhashed_shared_.emplace_back();
    if (aliases) return place;
  }
  place.number = shared_.size();
  shared_.emplace_back();
  if (!aliases || !aliases->contains(*place.number)) return place;
  place.earlier_copy = shared_object(first_unhashed_object + aliases->at(*place.number));
  if (place.earlier_copy.type == nullptr || *place.earlier_copy.type != type)
    source_.fail(field, "is a copy of no earlier object of its type");
  return place;
}

void Loader::keep_shared(const SharedPlace& place, const SharedObject& object) {
  if (place.number) shared_[*place.number] = object;
  if (place.unhashed_number) unhashed_shared_[*place.unhashed_number] = object;
}

Loader::SharedObject Loader::shared_object(std::uint64_t number) const {
  const bool is_unhashed = number >= first_unhashed_object;
  const std::vector<SharedObject>& objects = is_unhashed ? unhashed_shared_ : shared_;
  const std::uint64_t position = number - (is_unhashed ? first_unhashed_object : 0);
  return position < objects.size() ? objects[static_cast<std::size_t>(position)] : SharedObject();
}

}  // namespace steplog::detail
