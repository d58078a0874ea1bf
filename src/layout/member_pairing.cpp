#include "layout/member_pairing.hpp"

#include <algorithm>

namespace steplog::detail {
namespace {

// Follows the members of structs from `from` down to `path`.
const StateLayout* find_within(const StateLayout& from, const FieldPath& path) {
  if (!path.is_within(from.path)) return nullptr;
  const std::vector<std::string> parts = path.parts();
  const StateLayout* at = &from;
  for (std::size_t i = from.path.parts().size(); at != nullptr && i < parts.size(); ++i)
    at = at->member(parts[i]);
  return at;
}

Members members_of(const StateLayout* structure) {
  Members all;
  if (structure == nullptr) return all;
  for (const StateLayout& member : structure->members) all.push_back(&member);
  return all;
}

}  // namespace

MemberPairing::MemberPairing(const StateLayout& log, const Declarations& declared, const MapChoices& choices,
                             FieldMap& map)
    : declared_(declared), choices_(choices), map_(map) {
  for (const auto& [from, to] : declared.renamed) {
    if (log.has_path(FieldPath(from))) targets_.emplace_back(to);
  }
}

void MemberPairing::pair(Structs& structs) {
  pair_declared(structs);
  if (structs.game == nullptr) return;
  pair_by_name(structs, false);
  pair_unnamed(structs);
  if (structs.choice == nullptr) pair_gaps(structs);
}

bool MemberPairing::is_declared_removed(const StateLayout& log) const { return declared_.removes(log.path); }

void MemberPairing::take(const StateLayout& log, const StateLayout& game) {
  sources_[&log] = &game;
  taken_.insert(&game);
}

const StateLayout* MemberPairing::source_of(const StateLayout& log) const {
  const auto found = sources_.find(&log);
  return found != sources_.end() ? found->second : nullptr;
}

bool MemberPairing::is_target(const StateLayout& game) const {
  return std::find(targets_.begin(), targets_.end(), game.path) != targets_.end();
}

bool MemberPairing::is_open(const StateLayout& log) const {
  return source_of(log) == nullptr && !is_declared_removed(log);
}

bool MemberPairing::is_free(const StateLayout& game) const {
  return !taken_.contains(&game) && !is_target(game);
}

bool MemberPairing::has_moved_out(const StateLayout& log) const {
  return std::any_of(log.members.begin(), log.members.end(), [this](const StateLayout& member) {
    return source_of(member) != nullptr || declared_.renamed.contains(member.path.text()) ||
           has_moved_out(member);
  });
}

bool MemberPairing::has_moved_in(const StateLayout& game) const {
  return std::any_of(game.members.begin(), game.members.end(),
                     [this](const StateLayout& member) { return !is_free(member) || has_moved_in(member); });
}

void MemberPairing::pair_declared(const Structs& structs) {
  for (const StateLayout& member : structs.log.members) {
    if (structs.choice != nullptr) sources_.erase(&member);  // It may have been paired for another case.
    const auto renamed = declared_.renamed.find(member.path.text());
    if (renamed == declared_.renamed.end()) continue;
    if (const StateLayout* target = find_within(structs.record, FieldPath(renamed->second))) {
      take(member, *target);
      map_.has_moved_objects = true;
      map_.note({LayoutChange::Kind::renamed, member.path, "", renamed->second});
    } else if (structs.choice == nullptr &&
               (structs.game == nullptr || structs.game->member(member.name) == nullptr)) {
      map_.failed_renames.insert(renamed->first);
    }
  }
}

void MemberPairing::pair_by_name(const Structs& structs, bool unnamed) {
  for (const StateLayout& member : structs.log.members) {
    const StateLayout* same = structs.game->member(member.name);
    if (member.is_unnamed() == unnamed && same != nullptr && is_open(member) && is_free(*same))
      take(member, *same);
  }
}

// A name such as `value2` is only a position, which an added member shifts.
void MemberPairing::pair_unnamed(Structs& structs) {
  if (&structs.log == structs.game) return pair_by_name(structs, true);
  Members old_fields = members_of(&structs.log);
  Members new_fields = members_of(structs.game);
  std::erase_if(old_fields, [this](const StateLayout* field) { return !is_open(*field); });
  std::erase_if(new_fields, [this](const StateLayout* field) { return !is_free(*field); });
  const auto unnamed_of = [](Members fields) {
    std::erase_if(fields, [](const StateLayout* field) { return !field->is_unnamed(); });
    return fields;
  };
  const auto are_steady = [](const Members& fields) {
    return std::all_of(fields.begin(), fields.end(),
                       [](const StateLayout* field) { return field->is_always; });
  };
  const Members old_unnamed = unnamed_of(old_fields);
  const Members new_unnamed = unnamed_of(new_fields);
  const bool is_steady = are_steady(old_unnamed) && are_steady(new_unnamed) && structs.choice == nullptr;
  if (is_steady && have_same_types(old_unnamed, new_unnamed)) {
    for (std::size_t i = 0; i < old_unnamed.size(); ++i) take(*old_unnamed[i], *new_unnamed[i]);
    return;
  }
  if (is_steady && (old_unnamed.empty() || new_unnamed.empty()) &&
      !pair_in_place(old_fields, new_fields).empty())
    return;
  const std::vector<MemberPairs> ways =
      is_steady ? alignments(old_fields, new_fields) : std::vector<MemberPairs>();
  const std::size_t option =
      map_.guess(choices_, *structs.game, Guess::Kind::alignment, ways.size() + 1, structs.log.path);
  if (option == 0) {
    structs.unnamed_are_data = true;
    return pair_by_name(structs, true);
  }
  for (const auto& [old_field, new_field] : ways[option - 1]) take(*old_field, *new_field);
}

void MemberPairing::pair_gaps(const Structs& structs) {
  // Each gap is known by the game's member before it.
  std::map<const StateLayout*, std::pair<Members, Members>> gaps;
  std::vector<const StateLayout*> order{nullptr};
  for (const StateLayout& member : structs.game->members) {
    if (taken_.contains(&member)) order.push_back(&member);
    if (is_free(member) && !has_moved_in(member) && is_added(structs, member))
      gaps[order.back()].second.push_back(&member);
  }
  const StateLayout* before = nullptr;
  for (const StateLayout& member : structs.log.members) {
    if (source_of(member) != nullptr) before = source_of(member);
    if (is_open(member) && !has_moved_out(member) && is_removed(structs, member))
      gaps[before].first.push_back(&member);
  }
  Members gone;
  Members come;
  for (const StateLayout* anchor : order) {
    const auto& [old_fields, new_fields] = gaps[anchor];
    const MemberPairs in_place = pair_in_place(old_fields, new_fields);
    take_with_doubt(in_place);
    if (!in_place.empty()) continue;
    gone.insert(gone.end(), old_fields.begin(), old_fields.end());
    come.insert(come.end(), new_fields.begin(), new_fields.end());
  }
  take_with_doubt(pair_moved(gone, come));
}

void MemberPairing::take_with_doubt(const MemberPairs& pairs) {
  for (const auto& [old_field, new_field] : pairs) {
    if (choices_.refuted.contains(old_field) || declared_.renamed.contains(old_field->path.text())) continue;
    take(*old_field, *new_field);
    map_.doubted.emplace_back(old_field, new_field);
    map_.note({LayoutChange::Kind::renamed, old_field->path, "", new_field->path.text()});
  }
}

// A member that one side lacks is a change of layout only if the other side's code always gives it. One
// that turns up during the run is data. But the elements of a list may be of several kinds, so there a
// member may also come with the first element of its kind.

bool MemberPairing::is_removed(const Structs& structs, const StateLayout& member) const {
  if (structs.unnamed_are_data && member.is_unnamed()) return false;
  if (structs.choice != nullptr) {
    const auto has_it = [&member](const StateLayout& held) { return held.member(member.name) != nullptr; };
    return member.first_seen == structs.game->first_seen && !has_it(*structs.choice) &&
           std::none_of(structs.choice->cases.begin(), structs.choice->cases.end(), has_it);
  }
  if (member.is_always) return true;
  // A table of paths does not tell that a struct was null before its members turned up. The game does.
  const auto came_with_it = [&](const StateLayout& other) {
    return !other.is_always && other.first_seen == member.first_seen && source_of(other) != nullptr &&
           (member.is_in_list || (!structs.log.was(Tag::structure) && source_of(other)->is_always));
  };
  return std::any_of(structs.log.members.begin(), structs.log.members.end(), came_with_it);
}

bool MemberPairing::is_added(const Structs& structs, const StateLayout& member) const {
  if (structs.unnamed_are_data && member.is_unnamed()) return false;
  if (member.is_always || member.first_seen == structs.game->first_seen) return true;
  return member.is_in_list &&
         std::any_of(structs.log.members.begin(), structs.log.members.end(), [&](const StateLayout& other) {
           return !other.is_always && source_of(other) != nullptr &&
                  source_of(other)->first_seen == member.first_seen;
         });
}

bool MemberPairing::is_reordered(const Structs& structs) const {
  auto next = structs.game->members.begin();
  for (const StateLayout& member : structs.log.members) {
    const StateLayout* source = source_of(member);
    if (source == nullptr || !member.is_always || !source->is_always ||
        structs.game->member(source->name) != source)
      continue;
    while (next != structs.game->members.end() && &*next != source) ++next;
    if (next == structs.game->members.end()) return true;
  }
  return false;
}

}  // namespace steplog::detail
