#pragma once

#include <map>
#include <set>

#include "compare/layout_change.hpp"
#include "layout/state_layout.hpp"
#include "steplog/detail/archive/targets.hpp"

namespace steplog::detail {

/// One field of the log's layout, and where the game has it.
struct FieldPair {
  /// Null if the log has no such field, which is then data and is kept as it is.
  const StateLayout* log = nullptr;
  /// Null for a struct of the log whose members the game has elsewhere.
  const StateLayout* game = nullptr;
  /// As a member, its name in the log.
  std::string name{};
  /// The log's type for a number or a sequence, if the game has another.
  Tag log_tag = Tag::end;

  /// Whether the game's value is laid out as the log's is, at any depth. The rest of this may then be empty.
  bool is_unchanged = true;
  /// Whether it cannot be compared.
  bool is_left_out = false;
  /// Whether the log has a member here that cannot be compared, and whether it has one at any depth.
  bool lacks_members = false;
  bool lacks_fields = false;
  /// Whether `members` says what order they must have. Otherwise the game's order holds.
  bool is_reordered = false;

  std::vector<FieldPair> members{};
  std::vector<FieldPair> cases{};
  /// These have at most one each.
  std::vector<FieldPair> keys{};
  std::vector<FieldPair> elements{};
};

/// Something about the log's layout that the log does not tell, and only its hashes can settle.
struct Guess {
  enum class Kind {
    alignment,  ///< Which unnamed members of a struct are the added or removed ones.
    type,       ///< Whether a number that no saved state shows was narrower.
    member,     ///< Whether a member that no saved state shows was there.
    table,      ///< Whether the table of paths had room for all members of a struct.
  };
  using Key = std::pair<const StateLayout*, Kind>;

  Key key;
  /// Each guess starts with option 0, which is the likeliest.
  std::size_t options;
  FieldPath log_path;
};

/// What comparing the values has taught so far.
struct MapChoices {
  std::map<Guess::Key, std::size_t> options;
  /// The doubted fields of the log that turned out not to be the game's.
  std::set<const StateLayout*> refuted;
  /// Whether the game gives its pointers the identities that `FieldMap::ranks` leads to.
  bool has_old_identities = false;
};

/// Says which of the game's fields is which of the log's. It looks only at the two layouts, and must be made
/// anew when one of them has grown.
///
/// Fields are paired as the user declared, and then by name. A field that is gone is also paired with a new
/// one that has its place and its type, since renaming never changed a hash, or with one of its name in
/// another struct. Such a pair is doubted.
struct FieldMap {
  /// The layouts must outlive the map.
  FieldMap(const StateLayout& log, const StateLayout& game, const Declarations& declared,
           const MapChoices& choices);

  /// Returns the order in which the log's game walked the fields, by their paths in this game.
  [[nodiscard]] FieldRanks ranks() const;

  /// These two are for making the map. `guess` lists a guess about `game`, and returns the option that holds.
  void note(LayoutChange change);
  std::size_t guess(const MapChoices& choices, const StateLayout& game, Guess::Kind kind, std::size_t options,
                    const FieldPath& log_path);

  FieldPair root;
  /// Whether the state has pointers, and objects that they may point to were added or moved.
  bool has_moved_objects = false;
  std::vector<LayoutChange> changes;
  std::vector<Guess> guesses;
  /// The pairs that may differ though the game behaves the same, each as the field of the log and of the
  /// game. Those are the undeclared renames, and pointers, whose identities depend on what else the state
  /// has.
  std::vector<std::pair<const StateLayout*, const StateLayout*>> doubted;
  /// The fields of the log that cannot be compared, each with the reason.
  std::vector<std::pair<const StateLayout*, std::string>> left_out;
  /// The fields that only the game has.
  std::vector<const StateLayout*> added;
  /// The declared renames whose new path the game lacks.
  std::set<std::string> failed_renames;
  /// These stand in for the fields of the log that it says nothing about.
  std::list<StateLayout> unknown_fields;
};

/// Calls `visit` for `pair` and each pair within it, but does not go into those for which it returns false.
template <class Visit>
void for_each_pair(const FieldPair& pair, const Visit& visit) {
  if (!visit(pair)) return;
  for (const auto* inner : {&pair.members, &pair.cases, &pair.keys, &pair.elements}) {
    for (const FieldPair& each : *inner) for_each_pair(each, visit);
  }
}

}  // namespace steplog::detail
