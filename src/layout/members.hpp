#pragma once

#include <vector>

#include "layout/state_layout.hpp"

// Ways to pair the members of two structs when their names do not help.
namespace steplog::detail {

using Members = std::vector<const StateLayout*>;
/// Each is a member of the log and one of the game.
using MemberPairs = std::vector<std::pair<const StateLayout*, const StateLayout*>>;

/// Whether the two have the same types in the same order, as far as those are known.
bool have_same_types(const Members& log, const Members& game);

/// Returns ways to pair all of the shorter list with members of the longer one, in order. The likeliest come
/// first: those that change the fewest types, and then those that leave out the last members.
std::vector<MemberPairs> alignments(const Members& log, const Members& game);

/// For members that are gone and new ones in their place: returns how they pair up if they were only renamed
/// or grouped into other structs, and otherwise nothing.
MemberPairs pair_in_place(const Members& log, const Members& game);

/// For members that are gone and new ones: returns the fields within them that have kept their name and type,
/// as they do when they move into another struct. A name that comes twice on one side pairs nothing.
MemberPairs pair_moved(const Members& log, const Members& game);

/// Whether two fields have one name, or are structs that share a name.
bool are_named_alike(const StateLayout& log, const StateLayout& game);

/// Whether two structs have a name in common that the game's code gave.
bool share_a_name(const StateLayout& log, const StateLayout& game);

}  // namespace steplog::detail
