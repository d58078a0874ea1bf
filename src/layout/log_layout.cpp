#include "layout/log_layout.hpp"

#include <algorithm>

#include "log/language.hpp"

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

bool overlaps_any(const FieldPath& path, std::span<const FieldPath> others) {
  return std::any_of(others.begin(), others.end(),
                     [&path](const FieldPath& other) { return path.overlaps(other); });
}

bool holds_nonzero(const Field& field, const FieldPath& path, const FieldPath& wanted,
                   std::span<const FieldPath> except) {
  if (path.is_within(wanted) && !overlaps_any(path, except)) return !field.is_zero();
  if (!path.overlaps(wanted) || field.node().children.empty()) return false;
  for (const Field& child : field.children()) {
    const FieldPath inner = field.tag() == Tag::structure ? path.member(child.node().name)
                            : field.tag() == Tag::choice  ? path
                                                          : path.all_elements();
    if (holds_nonzero(field.tag() == Tag::map ? child.second() : child, inner, wanted, except)) return true;
  }
  return false;
}

// A fingerprint also changes when a list around the field gains an element, or a variant takes another case.
bool changed_alone(std::span<const std::string> paths, std::span<const std::uint16_t> before,
                   std::span<const std::uint16_t> after, const FieldPath& field,
                   std::span<const FieldPath> except) {
  bool has_changed = false;
  for (std::size_t i = 0; i < std::min({paths.size(), before.size(), after.size()}); ++i) {
    if (before[i] == after[i]) continue;
    const FieldPath path(paths[i]);
    if (path.is_within(field)) {
      has_changed = has_changed || (before[i] != 0 && !overlaps_any(path, except));
    } else if (!path.is_root() && field.is_within(path.is_size() ? path.parent() : path)) {
      return false;
    }
  }
  return has_changed;
}

}  // namespace

void read_layout(LogReader log, StateLayout& layout) {
  // All of a script's keys are data, which its paths would not tell if the log has no saved state.
  if (is_scripted(log.header())) {
    layout.mark = Mark::dynamic;
    return layout.finish_paths();
  }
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

bool has_shown_values(LogReader log, const FieldPath& field, const Agreement& agreed) {
  bool has_shown = false;
  std::vector<std::uint16_t> before;
  ShapeCache shapes;
  for_each_checkpoint(log, [&](const Checkpoint& checkpoint, std::uint64_t moment) {
    const std::span<const FieldPath> except(agreed.differing.data(),
                                            moment == agreed.last ? agreed.differing.size() : 0);
    has_shown = changed_alone(log.paths(), before, checkpoint.fingerprints, field, except) ||
                (agreed.counts_saved_values && checkpoint.state() != nullptr &&
                 holds_nonzero(shapes.open(*checkpoint.state()), {}, field, except));
    if (!checkpoint.fingerprints.empty()) before = checkpoint.fingerprints;
    return !has_shown && moment < agreed.last;
  });
  return has_shown;
}

}  // namespace steplog::detail
