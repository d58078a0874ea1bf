#include "layout/state_comparer.hpp"

#include <algorithm>

#include "compare/values.hpp"
#include "layout/framed_hash.hpp"

namespace steplog::detail {
namespace {

// A fingerprint takes in a field's path, and a number of 64 bits as two words. A signed number is not
// extended, and the numbers of a list are taken as one run of bytes.
bool keeps_fingerprint(const FieldPair& pair) {
  if (pair.log->path != pair.game->path) return false;
  const auto is_small = [](Tag tag) { return tag <= Tag::u32 && tag != Tag::end && !is_signed_integer(tag); };
  const bool is_member = !pair.name.empty();
  return pair.log_tag == Tag::end || (is_member && is_small(pair.log_tag) && is_small(pair.game->only_tag()));
}

}  // namespace

bool Trial::touches(const FieldPath& path) const {
  return std::any_of(fields.begin(), fields.end(),
                     [&path](const Difference& field) { return field.path.general().overlaps(path); });
}

StateLayout& StateComparer::change_log_layout() {
  map_.reset();
  return log_;
}

StateLayout& StateComparer::change_run_layout() {
  map_.reset();
  return run_;
}

MapChoices& StateComparer::change_choices() {
  map_.reset();
  return choices_;
}

void StateComparer::note_logged(const Value& state, std::uint64_t moment) {
  if (state.shape == logged_shape_) return;
  if (log_.merge(Shape(state.shape).root(), moment)) map_.reset();
  logged_shape_ = state.shape;
}

void StateComparer::note_actual(const Value& state, std::uint64_t moment) {
  if (actual_shape_ && actual_shape_->tokens() == state.shape) return;
  projector_.forget_plans();
  if (run_.merge(actual_shape_.emplace(state.shape).root(), moment)) map_.reset();
}

const FieldMap& StateComparer::map() {
  if (map_) return *map_;
  projector_.forget_plans();
  fingerprints_.reset();
  shared_paths_.clear();
  std::set<FieldPath> listed;
  for_each_pair(map_.emplace(log_, run_, declared_, choices_).root, [&](const FieldPair& pair) {
    if (pair.log == nullptr || pair.is_left_out) return false;
    const StateLayout* game = pair.game;
    if (game == nullptr || game->first_seen == StateLayout::never || game->only_tag() == Tag::array)
      return true;
    const bool has_value =
        game->mark == Mark::dynamic || (game->members.empty() && !game->was(Tag::structure));
    const FieldPath path = game->elements != nullptr ? pair.log->path.size() : pair.log->path;
    if ((has_value || (pair.is_unchanged && pair.members.empty())) && listed.insert(path).second)
      shared_paths_.push_back(path);
    return true;
  });
  return *map_;
}

const std::vector<FieldPath>& StateComparer::shared_paths() {
  map();
  return shared_paths_;
}

bool StateComparer::only_names_differ() {
  const FieldMap& fields = map();
  const auto is_rename = [](const LayoutChange& change) {
    return change.kind == LayoutChange::Kind::renamed;
  };
  const auto moves = [](const auto& rename) {
    return FieldPath(rename.first).parent() != FieldPath(rename.second).parent();
  };
  return fields.left_out.empty() && std::all_of(fields.changes.begin(), fields.changes.end(), is_rename) &&
         std::none_of(declared_.renamed.begin(), declared_.renamed.end(), moves);
}

const Projection& StateComparer::project(const Value& state, std::uint64_t moment) {
  note_actual(state, moment);
  while (true) {
    const Projection& projection = projector_.project({actual_shape_->root(), state.data.data()}, map().root);
    bool has_grown = false;
    for (const auto& [field, form] : projection.moved_objects)
      has_grown = const_cast<StateLayout*>(field)->merge(*form, moment) || has_grown;
    if (!has_grown) return projection;
    map_.reset();
  }
}

Trial StateComparer::compare(const CheckpointView& expected, const RunState& actual, std::uint64_t moment) {
  if (expected.state != nullptr) note_logged(*expected.state, moment);
  if (actual.state != nullptr && !actual.is_framed) {  // It may come from a file.
    note_actual(*actual.state, moment);
    actual_shape_->check(actual.state->data);
  }
  const Projection* projection = actual.state != nullptr ? &project(*actual.state, moment) : nullptr;
  Trial trial;
  if (projection != nullptr && actual.is_framed && projection->is_whole) {
    const Value& value = projection->value;
    if (!projected_shape_ || projected_shape_->tokens() != value.shape) projected_shape_.emplace(value.shape);
    const std::uint64_t hash = framed_hash({projected_shape_->root(), value.data.data()}, hashed_bytes_);
    if (hash == expected.hash && projection->misfits.empty()) return {Trial::By::hash};
    trial.hash_differs = !has_given_up_on_hash_;
  } else if (!actual.is_framed && only_names_differ()) {
    trial.hash_differs = actual.hash != expected.hash && !has_given_up_on_hash_;
  }
  compare_fingerprints(expected.fingerprints, actual, projection, trial);
  if (projection != nullptr && expected.state != nullptr)
    compare_values(*expected.state, projection->value, trial);
  if (projection != nullptr && trial.fields.empty()) {
    for (const FieldPath& path : projection->misfits)
      trial.fields.push_back({Change::fingerprint, path, {}, {}});
  }
  return trial;
}

void StateComparer::compare_values(const Value& expected, const Value& projected, Trial& trial) {
  std::vector<FieldPath> left_out;
  for (const auto& [field, reason] : map().left_out) left_out.push_back(field->path);
  Comparison comparison = compare_as_data(Tree(without_fields(Tree(expected).root(), left_out)).root(),
                                          Tree(without_fields(Tree(projected).root(), left_out)).root());
  trial.by = Trial::By::values;
  if (comparison.hashed.empty()) return;
  trial.fields = std::move(comparison.hashed);
  trial.unlisted_fields = comparison.unlisted;
}

SharedFingerprints::Side StateComparer::side_of_log(std::span<const std::string> paths, bool is_projected) {
  SharedFingerprints::Side side{paths, {}};
  for (const auto& [field, reason] : map().left_out) side.left_out.push_back(field);
  for_each_pair(map().root, [&](const FieldPair& pair) {
    const bool is_lost =
        !is_projected && pair.log != nullptr && pair.game != nullptr && !keeps_fingerprint(pair);
    if (is_lost) side.left_out.push_back(pair.log);
    return !is_lost;
  });
  return side;
}

SharedFingerprints::Side StateComparer::side_of_run(std::span<const std::string> paths, bool is_projected) {
  if (is_projected) return side_of_log(paths, true);
  SharedFingerprints::Side side{paths, map().added};
  for_each_pair(map().root, [&](const FieldPair& pair) {
    const bool is_lost =
        pair.log != nullptr && pair.game != nullptr && (pair.is_left_out || !keeps_fingerprint(pair));
    if (is_lost) side.left_out.push_back(pair.game);
    return !is_lost;
  });
  return side;
}

void StateComparer::compare_fingerprints(Fingerprints expected, const RunState& actual,
                                         const Projection* projection, Trial& trial) {
  const bool is_projected = projection != nullptr;
  const std::size_t count = std::min(expected.paths.size(), expected.values.size());
  const std::size_t own_count =
      is_projected ? 0 : std::min(actual.fingerprints.paths.size(), actual.fingerprints.values.size());
  if (count == 0 || (!is_projected && own_count == 0)) return;
  const auto paths = expected.paths.first(count);
  map();
  if (!fingerprints_ || table_sizes_ != std::pair(count, own_count)) {
    table_sizes_ = {count, own_count};
    fingerprinter_.follow(paths);
    fingerprints_.emplace(
        side_of_log(paths, is_projected),
        side_of_run(is_projected ? paths : actual.fingerprints.paths.first(own_count), is_projected));
    uncovered_.clear();
    for (const FieldPath& path : shared_paths_) {
      if (!fingerprints_->covers(path)) uncovered_.insert(path);
    }
  }
  if (uncovered_.size() == shared_paths_.size()) return;
  trial.by = Trial::By::fingerprints;
  const auto values = is_projected ? fingerprinter_.take(projection->value) : actual.fingerprints.values;
  for (FieldPath& path : fingerprints_->changed(expected.values, values))
    trial.fields.push_back({Change::fingerprint, std::move(path), {}, {}});
  trial.fingerprints_differ = !trial.fields.empty();
}

}  // namespace steplog::detail
