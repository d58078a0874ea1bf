#pragma once

#include "layout/field_map.hpp"
#include "layout/members.hpp"

namespace steplog::detail {

/// The two structs whose members are being paired.
struct Structs {
  const StateLayout& log;
  /// It is null if the game has no such struct.
  const StateLayout* game;
  /// The outermost struct of the game that is not behind a list or a choice. A field can move within that.
  const StateLayout& record;
  /// If `game` is a case that only the table of paths shows, this is its choice. `log` then has the members
  /// of all the cases together.
  const StateLayout* choice = nullptr;
  /// Whether unnamed members that have no counterpart are data, as when a count precedes them.
  bool unnamed_are_data = false;
};

/// Decides for a FieldMap, one struct after another, which member of the game is which member of the log. It
/// notes its renames, doubts and guesses in the map.
class MemberPairing {
 public:
  MemberPairing(const StateLayout& log, const Declarations& declared, const MapChoices& choices,
                FieldMap& map);

  /// The other calls answer for the structs that were given to this one.
  void pair(Structs& structs);

  /// Returns the game's counterpart of a member, or null.
  [[nodiscard]] const StateLayout* source_of(const StateLayout& log) const;
  /// Whether a member of the game stands for none of the log.
  [[nodiscard]] bool is_free(const StateLayout& game) const;
  [[nodiscard]] bool is_declared_removed(const StateLayout& log) const;
  /// These two say whether some of the fields within a struct have a counterpart.
  [[nodiscard]] bool has_moved_out(const StateLayout& log) const;
  [[nodiscard]] bool has_moved_in(const StateLayout& game) const;
  /// These two say whether a member with no counterpart is a change of layout, and not of data.
  [[nodiscard]] bool is_removed(const Structs& structs, const StateLayout& member) const;
  [[nodiscard]] bool is_added(const Structs& structs, const StateLayout& member) const;
  [[nodiscard]] bool is_reordered(const Structs& structs) const;

 private:
  void take(const StateLayout& log, const StateLayout& game);
  void take_with_doubt(const MemberPairs& pairs);
  [[nodiscard]] bool is_target(const StateLayout& game) const;
  [[nodiscard]] bool is_open(const StateLayout& log) const;
  void pair_declared(const Structs& structs);
  void pair_by_name(const Structs& structs, bool unnamed);
  void pair_unnamed(Structs& structs);
  void pair_gaps(const Structs& structs);

  const Declarations& declared_;
  const MapChoices& choices_;
  FieldMap& map_;
  /// The new paths of the declared renames that apply to this log.
  std::vector<FieldPath> targets_;
  std::unordered_map<const StateLayout*, const StateLayout*> sources_;
  std::set<const StateLayout*> taken_;
};

}  // namespace steplog::detail
