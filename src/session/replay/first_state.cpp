#include "session/replay/first_state.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compare/finding.hpp"
#include "layout/declarations.hpp"
#include "layout/field_map.hpp"
#include "layout/members.hpp"
#include "session/restore_state.hpp"

namespace steplog::detail {
namespace {

// Returns nothing if the state fits, and otherwise why it does not.
std::optional<Error> try_loading(const Field& saved, CurrentState& state, Fit fit,
                                 std::uint64_t max_snapshot_bytes) {
  state.note_change();
  Loader loader;
  loader.follow_paths();
  try {
    state.ref().load(const_cast<void*>(state.ref().object), loader, saved, fit, 2 * max_snapshot_bytes);
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != Errc::layout_changed) throw;
    return error;
  }
}

// How the state that was loaded differs from the saved one.
struct LoadedLayout {
  LoadedLayout(const Field& saved, CurrentState& state) {
    StateLayout logged;
    StateLayout loaded;
    logged.merge(saved.node(), 0);
    loaded.merge(Shape(state.hashed_fields().shape).root(), 0);
    FieldMap map(logged, loaded, {}, {});
    changes = std::move(map.changes);
    for (const auto& [field, counterpart] : map.doubted) {
      if (field->path != counterpart->path && are_named_alike(*field, *counterpart))
        moves.renamed[field->path.text()] = counterpart->path.text();
    }
    for (const Guess& guess : map.guesses) {
      if (guess.key.second == Guess::Kind::alignment) without_names.push_back(guess.log_path.shown());
    }
  }

  std::vector<LayoutChange> changes;
  /// The fields that have another path, though they or their members have kept their names.
  Declarations moves;
  /// The structs whose unnamed members are no longer the same.
  std::vector<std::string> without_names;
};

std::optional<std::string> say_loaded_in_order(const std::vector<LayoutChange>& changes) {
  std::vector<std::string> moves;
  for (const LayoutChange& change : changes) {
    if (change.kind == LayoutChange::Kind::renamed)
      moves.push_back(cat(change.path.shown(), " into ", change.now));
  }
  if (moves.empty()) return std::nullopt;
  return cat("the first state was loaded by the order of its fields, which put ", listed(moves),
             "; if one of those is another field, declare the old one with --removed");
}

std::string say_loaded_by_name(const LoadedLayout& layout) {
  std::vector<std::string> added;
  std::vector<std::string> removed;
  for (const LayoutChange& change : layout.changes) {
    if (change.kind == LayoutChange::Kind::added || change.kind == LayoutChange::Kind::renamed)
      added.push_back(change.kind == LayoutChange::Kind::added ? change.path.shown() : change.now);
    if (change.kind == LayoutChange::Kind::removed || change.kind == LayoutChange::Kind::renamed)
      removed.push_back(change.path.shown());
  }
  return cat(loaded_by_name_prefix, ", with any new fields at their defaults",
             added.empty() ? "" : cat(" (", listed(added), ')'),
             removed.empty() ? "" : ", and without " + listed(removed),
             layout.without_names.empty() ? ""
                                          : cat("; the members of ", listed(layout.without_names),
                                                " have no names and were loaded in order, which is right "
                                                "only if just the last ones came or went"));
}

}  // namespace

std::optional<std::string> load_first_state(const Value& saved, CurrentState& state,
                                            const Declarations& declared, std::uint64_t max_snapshot_bytes) {
  Tree tree(saved);
  if (!declared_fields(tree.root().node(), {}, declared).empty())
    tree = Tree(apply_declarations(tree.root(), {}, declared));
  const Field root = tree.root();
  if (!try_loading(root, state, Fit::exact, max_snapshot_bytes)) return std::nullopt;

  const std::optional<Error> misfit = try_loading(root, state, Fit::tolerant, max_snapshot_bytes);
  const auto is_rename = [](const LayoutChange& change) {
    return change.kind == LayoutChange::Kind::renamed;
  };
  const std::vector<LayoutChange> changes =
      misfit ? std::vector<LayoutChange>() : LoadedLayout(root, state).changes;
  if (std::all_of(changes.begin(), changes.end(), is_rename)) {
    state.note_change();
    if (try_restoring_in_order(root, state.ref(), max_snapshot_bytes))
      return say_loaded_in_order(LoadedLayout(root, state).changes);
    if (misfit) throw Error(*misfit);
    try_loading(root, state, Fit::tolerant, max_snapshot_bytes);
  }
  if (const Declarations moves = LoadedLayout(root, state).moves; !moves.empty()) {
    tree = Tree(apply_declarations(root, {}, moves));
    if (const std::optional<Error> error = try_loading(tree.root(), state, Fit::tolerant, max_snapshot_bytes))
      throw Error(*error);
  }
  return say_loaded_by_name(LoadedLayout(tree.root(), state));
}

}  // namespace steplog::detail
