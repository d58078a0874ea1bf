#include "layout/field_map.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "layout/members.hpp"
#include "layout/pointer_doubts.hpp"

namespace steplog::detail {
namespace {

using Kind = LayoutChange::Kind;

std::string type_of_field(const StateLayout& field) {
  return field.only_tag() != Tag::end ? std::string(type_name(field.only_tag())) : "";
}

// The types that a number may have been widened from.
std::vector<Tag> narrower_types(Tag tag) {
  if (tag == Tag::f64) return {Tag::f32};
  std::vector<Tag> types;
  for (const Tag other : {Tag::i32, Tag::u32, Tag::i16, Tag::u16, Tag::i8, Tag::u8}) {
    if (is_integer(tag) && width_of(other) < width_of(tag) &&
        (is_signed_integer(tag) || !is_signed_integer(other)))
      types.push_back(other);
  }
  return types;
}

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

// The two structs whose members are being paired.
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

class Mapper {
 public:
  Mapper(const StateLayout& log, const Declarations& declared, const MapChoices& choices, FieldMap& map)
      : declared_(declared), choices_(choices), map_(map) {
    for (const auto& [from, to] : declared.renamed) {
      if (log.has_path(FieldPath(from))) targets_.emplace_back(to);
    }
  }

  FieldPair pair(const StateLayout& log, const StateLayout& game, const StateLayout& record) {
    FieldPair made{&log, &game, log.name};
    if (is_declared_removed(log)) return leave_out(std::move(made), "it was declared removed");
    if (choices_.refuted.contains(&log))
      return leave_out(std::move(made), "the change of layout may have given its targets other identities");
    if (!log.is_like(game)) {
      note({Kind::type, log.path, type_of_field(log), type_of_field(game)});
      return leave_out(std::move(made), "its type has changed");
    }
    if (log.mark == Mark::dynamic || game.mark == Mark::dynamic) return made;
    if (game.mark == Mark::reference || game.was(Tag::same_as) || log.was(Tag::same_as))
      pointers_.emplace_back(&log, &game);
    // A shared object is saved where it is first met, and that may have been here.
    made.is_unchanged = !game.was(Tag::same_as);

    pair_types(made);
    const bool is_choice = !log.cases.empty() || !game.cases.empty();
    if (game.was(Tag::structure) || (!game.members.empty() && !is_choice))
      pair_members({log, &game, record, is_choice && !log.was(Tag::structure) ? &game : nullptr}, made);
    for (const StateLayout& held : game.cases) {
      const StateLayout* known = log.case_of(held.name);
      const bool has_only_table = known == nullptr && !log.was(Tag::structure);
      made.cases.push_back(known != nullptr ? pair(*known, held, held)
                           : has_only_table ? pair_case_by_table(log, game, held)
                                            : pair(unknown(log.path), held, held));
      made.cases.back().name = held.name;
    }
    if (game.keys != nullptr)
      made.keys.push_back(pair(log.keys ? *log.keys : unknown(log.path.keys()), *game.keys, *game.keys));
    if (game.elements != nullptr) {
      const StateLayout& element = log.elements ? *log.elements : unknown(log.path.all_elements());
      made.elements.push_back(pair(element, *game.elements, *game.elements));
    }
    if (game.is_ranked && (made.keys.empty() ? made.elements : made.keys)[0].lacks_fields)
      return leave_out({&log, &game, log.name}, "its order depends on a field that cannot be compared");
    return summed_up(std::move(made));
  }

  /// The pointers that have been paired.
  [[nodiscard]] const MemberPairs& pointers() const { return pointers_; }

 private:
  static FieldPair summed_up(FieldPair made) {
    made.lacks_fields = made.lacks_members;
    made.is_unchanged =
        made.is_unchanged && made.log_tag == Tag::end && !made.lacks_members && !made.is_reordered;
    for (const auto* inner : {&made.members, &made.cases, &made.keys, &made.elements}) {
      for (const FieldPair& each : *inner) {
        made.is_unchanged = made.is_unchanged && each.is_unchanged;
        made.lacks_fields = made.lacks_fields || each.lacks_fields;
      }
    }
    return made;
  }

  const StateLayout& unknown(const FieldPath& path, const std::string& name = {}) {
    return map_.unknown_fields.emplace_back(path, name);
  }

  FieldPair pair_case_by_table(const StateLayout& choice, const StateLayout& game, const StateLayout& held) {
    if (!held.was(Tag::structure) || choice.members.empty()) return pair(unknown(choice.path), held, held);
    FieldPair made{&unknown(choice.path), &held};
    pair_members({choice, &held, held, &game}, made);
    return summed_up(std::move(made));
  }

  void note(LayoutChange change) {
    if (std::find(map_.changes.begin(), map_.changes.end(), change) == map_.changes.end())
      map_.changes.push_back(std::move(change));
  }

  FieldPair leave_out(FieldPair made, std::string reason) {
    map_.left_out.emplace_back(made.log, std::move(reason));
    made.is_left_out = made.lacks_fields = true;
    made.is_unchanged = false;
    return made;
  }

  std::size_t guess(const StateLayout& game, Guess::Kind kind, std::size_t options,
                    const FieldPath& log_path) {
    if (options < 2) return 0;
    map_.guesses.push_back({{&game, kind}, options, log_path});
    const auto chosen = choices_.options.find({&game, kind});
    return chosen != choices_.options.end() && chosen->second < options ? chosen->second : 0;
  }

  [[nodiscard]] bool is_declared_removed(const StateLayout& field) const {
    return std::find(declared_.removed.begin(), declared_.removed.end(), field.path.text()) !=
           declared_.removed.end();
  }

  void pair_types(FieldPair& made) {
    const Tag now = made.game->only_tag();
    Tag was = made.log->only_tag();
    if (is_scalar(now) && !made.log->is_described() && made.game->mark != Mark::reference) {
      const std::vector<Tag> types = narrower_types(now);
      const std::size_t option = guess(*made.game, Guess::Kind::type, types.size() + 1, made.log->path);
      was = option == 0 ? now : types[option - 1];
    }
    if (was == now || !((is_scalar(was) && is_scalar(now)) || (is_sequence(was) && is_sequence(now)))) return;
    made.log_tag = was;
    note({Kind::type, made.log->path, std::string(type_name(was)), std::string(type_name(now))});
  }

  // Members.

  void pair_members(Structs structs, FieldPair& made) {
    if (structs.game != nullptr && structs.log.members.empty() && !structs.log.was(Tag::structure))
      return pair_unknown_members(structs, made);
    pair_declared(structs);
    if (structs.game != nullptr) {
      pair_by_name(structs, false);
      pair_unnamed(structs);
      if (structs.choice == nullptr) pair_gaps(structs);
    }
    for (const StateLayout& member : structs.log.members) add_old_member(structs, member, made);
    if (structs.game == nullptr) return;
    for (const StateLayout& member : structs.game->members) add_new_member(structs, member, made);
    if (structs.choice == nullptr && is_reordered(structs)) {
      note({Kind::reordered, structs.log.path});
      made.is_reordered = map_.has_moved_objects = true;
    }
  }

  // The log says nothing of this struct, so it is taken to be as the game has it until a hash shows
  // otherwise.
  void pair_unknown_members(const Structs& structs, FieldPair& made) {
    for (const StateLayout& member : structs.game->members) {
      const StateLayout& old = unknown(structs.log.path.member(member.name), member.name);
      if (member.is_always && guess(member, Guess::Kind::member, 2, old.path) == 1) {
        note_added(member, made);
      } else {
        made.members.push_back(pair(old, member, structs.record));
      }
    }
  }

  void take(const StateLayout& log, const StateLayout& game) {
    sources_[&log] = &game;
    taken_.insert(&game);
  }
  [[nodiscard]] const StateLayout* source_of(const StateLayout& log) const {
    const auto found = sources_.find(&log);
    return found != sources_.end() ? found->second : nullptr;
  }
  [[nodiscard]] bool is_target(const StateLayout& game) const {
    return std::find(targets_.begin(), targets_.end(), game.path) != targets_.end();
  }
  [[nodiscard]] bool is_open(const StateLayout& log) const {
    return source_of(log) == nullptr && !is_declared_removed(log);
  }
  [[nodiscard]] bool is_free(const StateLayout& game) const {
    return !taken_.contains(&game) && !is_target(game);
  }

  // Whether some of the fields within a struct have a counterpart, though the struct has none.
  [[nodiscard]] bool has_moved_out(const StateLayout& log) const {
    return std::any_of(log.members.begin(), log.members.end(), [this](const StateLayout& member) {
      return source_of(member) != nullptr || declared_.renamed.contains(member.path.text()) ||
             has_moved_out(member);
    });
  }
  [[nodiscard]] bool has_moved_in(const StateLayout& game) const {
    return std::any_of(game.members.begin(), game.members.end(), [this](const StateLayout& member) {
      return !is_free(member) || has_moved_in(member);
    });
  }

  void pair_declared(const Structs& structs) {
    for (const StateLayout& member : structs.log.members) {
      if (structs.choice != nullptr) sources_.erase(&member);  // It may have been paired for another case.
      const auto renamed = declared_.renamed.find(member.path.text());
      if (renamed == declared_.renamed.end()) continue;
      if (const StateLayout* target = find_within(structs.record, FieldPath(renamed->second))) {
        take(member, *target);
        map_.has_moved_objects = true;
        note({Kind::renamed, member.path, "", renamed->second});
      } else if (structs.choice == nullptr &&
                 (structs.game == nullptr || structs.game->member(member.name) == nullptr)) {
        map_.failed_renames.insert(renamed->first);
      }
    }
  }

  void pair_by_name(const Structs& structs, bool unnamed) {
    for (const StateLayout& member : structs.log.members) {
      const StateLayout* same = structs.game->member(member.name);
      if (member.is_unnamed() == unnamed && same != nullptr && is_open(member) && is_free(*same))
        take(member, *same);
    }
  }

  // A name such as `value2` is only a position, which an added member shifts.
  void pair_unnamed(Structs& structs) {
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
        guess(*structs.game, Guess::Kind::alignment, ways.size() + 1, structs.log.path);
    if (option == 0) {
      structs.unnamed_are_data = true;
      return pair_by_name(structs, true);
    }
    for (const auto& [old_field, new_field] : ways[option - 1]) take(*old_field, *new_field);
  }

  void pair_gaps(const Structs& structs) {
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
    for (const StateLayout* anchor : order) {
      for (const auto& [old_field, new_field] : pair_in_place(gaps[anchor].first, gaps[anchor].second)) {
        if (choices_.refuted.contains(old_field) || declared_.renamed.contains(old_field->path.text()))
          continue;
        take(*old_field, *new_field);
        map_.doubted.emplace_back(old_field, new_field);
        note({Kind::renamed, old_field->path, "", new_field->path.text()});
      }
    }
  }

  // A member that one side lacks is a change of layout only if the other side's code always gives it. One
  // that turns up during the run is data. But the elements of a list may be of several kinds, so there a
  // member may also come with the first element of its kind.

  [[nodiscard]] bool is_removed(const Structs& structs, const StateLayout& member) const {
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

  [[nodiscard]] bool is_added(const Structs& structs, const StateLayout& member) const {
    if (structs.unnamed_are_data && member.is_unnamed()) return false;
    if (member.is_always || member.first_seen == structs.game->first_seen) return true;
    return member.is_in_list &&
           std::any_of(structs.log.members.begin(), structs.log.members.end(), [&](const StateLayout& other) {
             return !other.is_always && source_of(other) != nullptr &&
                    source_of(other)->first_seen == member.first_seen;
           });
  }

  void add_old_member(const Structs& structs, const StateLayout& member, FieldPair& made) {
    const StateLayout* source = source_of(member);
    if (source == nullptr && !is_declared_removed(member) && has_moved_out(member)) {
      FieldPair group{.log = &member, .name = member.name, .is_unchanged = false, .is_reordered = true};
      pair_members({member, nullptr, structs.record}, group);
      made.members.push_back(summed_up(std::move(group)));
      made.is_reordered = true;
    } else if (source != nullptr) {
      // Where a count shifts the positions, two members are the same field only if they look it.
      const bool is_data = structs.unnamed_are_data && member.is_unnamed() && member.is_described() &&
                           !share_a_name(member, *source);
      made.members.push_back(is_data ? FieldPair{&member, source, member.name}
                                     : pair(member, *source, structs.record));
      made.lacks_members = made.lacks_members || made.members.back().is_left_out;
      const bool is_near = structs.game != nullptr && structs.game->member(source->name) == source;
      made.is_reordered = made.is_reordered || !is_near;
      made.is_unchanged = made.is_unchanged && source->name == member.name;
    } else if (is_declared_removed(member) || is_removed(structs, member)) {
      note({Kind::removed, member.path, type_of_field(member)});
      map_.left_out.emplace_back(
          &member, is_declared_removed(member) ? "it was declared removed" : "the game no longer has it");
      made.lacks_members = true;
    }
  }

  void add_new_member(const Structs& structs, const StateLayout& member, FieldPair& made) {
    if (!is_free(member) || has_moved_in(member)) {
      const auto is_own = [&member](const FieldPair& each) { return each.game == &member; };
      if (std::any_of(made.members.rbegin(), made.members.rend(), is_own)) return;
      return note_added_around(member, made);
    }
    bool is_new = is_added(structs, member);
    if (is_new && !structs.log.was(Tag::structure)) {
      const FieldPath path = structs.log.path.member(member.name);
      const bool had_room = guess(*structs.game, Guess::Kind::table, 2, structs.log.path) == 0;
      is_new = had_room == (guess(member, Guess::Kind::member, 2, path) == 0);
      if (!is_new) return made.members.push_back(pair(unknown(path, member.name), member, structs.record));
    }
    is_new ? note_added(member, made) : made.members.push_back({nullptr, &member, member.name});
  }

  void note_added(const StateLayout& member, FieldPair& made) {
    note({Kind::added, member.path, "", type_of_field(member)});
    map_.added.push_back(&member);
    made.is_unchanged = false;
  }

  // For a field that was moved here from another struct, or a new struct that has some.
  void note_added_around(const StateLayout& field, FieldPair& made) {
    made.is_unchanged = false;
    if (!is_free(field)) return;
    if (!has_moved_in(field)) return note_added(field, made);
    for (const StateLayout& member : field.members) note_added_around(member, made);
  }

  [[nodiscard]] bool is_reordered(const Structs& structs) const {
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

  const Declarations& declared_;
  const MapChoices& choices_;
  FieldMap& map_;
  /// The new paths of the declared renames that apply to this log.
  std::vector<FieldPath> targets_;
  std::unordered_map<const StateLayout*, const StateLayout*> sources_;
  std::set<const StateLayout*> taken_;
  MemberPairs pointers_;
};

}  // namespace

FieldMap::FieldMap(const StateLayout& log, const StateLayout& game, const Declarations& declared,
                   const MapChoices& choices) {
  Mapper mapper(log, declared, choices, *this);
  root = mapper.pair(log, game, game);
  const MemberPairs& pointers = mapper.pointers();
  if (!pointers.empty() && has_lost_count_of_targets(log, *this)) {
    MapChoices without_pointers = choices;
    for (const auto& [field, counterpart] : pointers) without_pointers.refuted.insert(field);
    *this = FieldMap(log, game, declared, without_pointers);
    return;
  }
  const auto is_new_object = [](const StateLayout* field) { return may_hold_targets(*field); };
  const auto is_lost_object = [](const auto& each) { return may_hold_targets(*each.first); };
  has_moved_objects =
      !pointers.empty() && (has_moved_objects || std::any_of(added.begin(), added.end(), is_new_object));
  if ((has_moved_objects && !choices.has_old_identities) ||
      std::any_of(left_out.begin(), left_out.end(), is_lost_object))
    doubted.insert(doubted.end(), pointers.begin(), pointers.end());
}

FieldRanks FieldMap::ranks() const {
  std::unordered_map<std::string, std::optional<std::size_t>> known;
  for_each_pair(root, [&known](const FieldPair& pair) {
    if (pair.game != nullptr) known.try_emplace(pair.game->path.text(), known.size());
    return true;
  });
  for (const StateLayout* field : added) known.try_emplace(field->path.text());
  return [known = std::move(known)](const std::string& text) {
    FieldPath path(text);
    while (!known.contains(path.text())) path = path.parent();
    return known.at(path.text());
  };
}

}  // namespace steplog::detail
