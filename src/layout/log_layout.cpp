#include "layout/log_layout.hpp"

#include <algorithm>

namespace steplog::detail {
namespace {

// A log may have a state for every step. The layout then gains the later ones as the steps are compared.
constexpr std::uint64_t max_scanned_state_bytes = 256 * mebibyte;

// Calls `visit(checkpoint, moment)` for the start and each step, for as long as that returns true.
template <class Visit>
void for_each_checkpoint(LogReader& log, const Visit& visit) {
  log.seek(log.start().index);
  if (!visit(log.start(), log.start().index)) return;
  for (Entry entry; log.next(entry) && visit(entry, entry.step.index + 1);) {
  }
}

bool holds_nonzero(const Field& field, const FieldPath& path, const FieldPath& wanted) {
  if (path.is_within(wanted)) return !field.is_zero();
  if (!wanted.is_within(path)) return false;
  for (const Field& child : field.children()) {
    const bool found = field.tag() == Tag::structure
                           ? holds_nonzero(child, path.member(child.node().name), wanted)
                       : field.tag() == Tag::choice ? holds_nonzero(child, path, wanted)
                       : field.tag() == Tag::map ? holds_nonzero(child.second(), path.all_elements(), wanted)
                                                 : holds_nonzero(child, path.all_elements(), wanted);
    if (found) return true;
  }
  return false;
}

// A fingerprint also changes when a list around the field gains an element, or a variant takes another case.
bool changed_alone(std::span<const std::string> paths, std::span<const std::uint16_t> before,
                   std::span<const std::uint16_t> after, const FieldPath& field) {
  bool has_changed = false;
  for (std::size_t i = 0; i < std::min({paths.size(), before.size(), after.size()}); ++i) {
    if (before[i] == after[i]) continue;
    const FieldPath path(paths[i]);
    if (path.is_within(field)) {
      has_changed = has_changed || before[i] != 0;
    } else if (!path.is_root() && field.is_within(path.is_size() ? path.parent() : path)) {
      return false;
    }
  }
  return has_changed;
}

}  // namespace

void read_layout(LogReader& log, StateLayout& layout) {
  // A table may have paths from before the log's start. A field that is not there has the fingerprint 0.
  std::vector<std::uint64_t> first_seen;
  Buffer last_shape;
  std::uint64_t state_bytes = 0;
  for_each_checkpoint(log, [&](const Checkpoint& checkpoint, std::uint64_t moment) {
    const std::vector<std::uint16_t>& fingerprints = checkpoint.fingerprints;
    if (first_seen.size() < fingerprints.size()) first_seen.resize(fingerprints.size(), StateLayout::never);
    for (std::size_t i = 0; i < fingerprints.size(); ++i) {
      if (first_seen[i] == StateLayout::never && fingerprints[i] != 0) first_seen[i] = moment;
    }
    if (const Value* state = checkpoint.state()) {
      try {
        if (state->shape != last_shape) layout.merge(Shape(last_shape = state->shape).root(), moment);
      } catch (const Error&) {  // If a replay gets that far, it reports the damage.
      }
      state_bytes += state->size();
    }
    return log.header().detail != Detail::full || state_bytes <= max_scanned_state_bytes;
  });

  std::set<FieldPath> lists;
  for (const std::string& path : log.paths()) {
    for (const FieldPath& prefix : FieldPath(path).prefixes()) {
      if (prefix == prefix.parent().all_elements()) lists.insert(prefix.parent());
    }
  }
  for (std::size_t i = 0; i < std::min(first_seen.size(), log.paths().size()); ++i)
    layout.add_path(FieldPath(log.paths()[i]), lists, first_seen[i]);
  layout.finish_paths();
}

bool has_shown_values(LogReader& log, const FieldPath& field, std::uint64_t end) {
  bool has_shown = false;
  std::vector<std::uint16_t> before;
  ShapeCache shapes;
  for_each_checkpoint(log, [&](const Checkpoint& checkpoint, std::uint64_t moment) {
    if (moment >= end) return false;
    has_shown = changed_alone(log.paths(), before, checkpoint.fingerprints, field) ||
                (log.start().index == 0 && checkpoint.state() != nullptr &&
                 holds_nonzero(shapes.open(*checkpoint.state()), {}, field));
    if (!checkpoint.fingerprints.empty()) before = checkpoint.fingerprints;
    return !has_shown;
  });
  return has_shown;
}

}  // namespace steplog::detail
