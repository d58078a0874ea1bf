#include "layout/field_map.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "layout/member_pairing.hpp"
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

class Mapper {
 public:
  Mapper(const StateLayout& log, const Declarations& declared, const MapChoices& choices, FieldMap& map)
      : choices_(choices), map_(map), pairing_(log, declared, choices, map) {}

  FieldPair pair(const StateLayout& log, const StateLayout& game, const StateLayout& record) {
    FieldPair made{&log, &game, log.name};
    if (pairing_.is_declared_removed(log)) return leave_out(std::move(made), "it was declared removed");
    if (choices_.refuted.contains(&log))
      return leave_out(std::move(made), "the change of layout may have given its targets other identities");
    if (log.only_tag() == Tag::list && game.mark == Mark::keyed && log.elements && game.elements)
      return pair_list_with_keyed(std::move(made));
    if (!log.is_like(game)) {
      map_.note({Kind::type, log.path, type_of_field(log), type_of_field(game)});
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
    if (game.is_ranked && game.elements && (made.keys.empty() ? made.elements : made.keys)[0].lacks_fields)
      return leave_out({&log, &game, log.name}, "its order depends on a field that cannot be compared");
    return summed_up(std::move(made));
  }

  /// The pointers that have been paired.
  [[nodiscard]] const MemberPairs& pointers() const { return pointers_; }
  /// Whether a list has become a keyed collection, in which targets have other identities.
  [[nodiscard]] bool has_new_scopes() const { return has_new_scopes_; }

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

  FieldPair pair_list_with_keyed(FieldPair made) {
    map_.note({Kind::type, made.log->path, "list", "keyed"});
    has_new_scopes_ = true;
    made.log_tag = Tag::list;
    made.elements.push_back(pair(*made.log->elements, *made.game->elements, *made.game->elements));
    return summed_up(std::move(made));
  }

  const StateLayout& unknown(const FieldPath& path, const std::string& name = {}) {
    return map_.unknown_fields.emplace_back(path, name);
  }

  FieldPair pair_case_by_table(const StateLayout& choice, const StateLayout& game, const StateLayout& held) {
    // The paths of unnamed members are the same in all cases, and so tell nothing.
    const bool has_names =
        std::none_of(held.members.begin(), held.members.end(), std::mem_fn(&StateLayout::is_unnamed));
    if (!held.was(Tag::structure) || choice.members.empty() || !has_names)
      return pair(unknown(choice.path), held, held);
    FieldPair made{&unknown(choice.path), &held};
    pair_members({choice, &held, held, &game}, made);
    return summed_up(std::move(made));
  }

  FieldPair leave_out(FieldPair made, std::string reason) {
    map_.left_out.emplace_back(made.log, std::move(reason));
    made.is_left_out = made.lacks_fields = true;
    made.is_unchanged = false;
    return made;
  }

  void pair_types(FieldPair& made) {
    const Tag now = made.game->only_tag();
    Tag was = made.log->only_tag();
    if (is_scalar(now) && !made.log->is_described() && made.game->mark != Mark::reference) {
      const std::vector<Tag> types = narrower_types(now);
      const std::size_t option =
          map_.guess(choices_, *made.game, Guess::Kind::type, types.size() + 1, made.log->path);
      was = option == 0 ? now : types[option - 1];
    }
    if (was == now || !((is_scalar(was) && is_scalar(now)) || (is_sequence(was) && is_sequence(now)))) return;
    made.log_tag = was;
    map_.note({Kind::type, made.log->path, std::string(type_name(was)), std::string(type_name(now))});
  }

  void pair_members(Structs structs, FieldPair& made) {
    if (structs.game != nullptr && structs.log.members.empty() && !structs.log.was(Tag::structure))
      return pair_unknown_members(structs, made);
    pairing_.pair(structs);
    for (const StateLayout& member : structs.log.members) add_old_member(structs, member, made);
    if (structs.game == nullptr) return;
    for (const StateLayout& member : structs.game->members) add_new_member(structs, member, made);
    if (structs.choice == nullptr && pairing_.is_reordered(structs)) {
      map_.note({Kind::reordered, structs.log.path});
      made.is_reordered = map_.has_moved_objects = true;
    }
  }

  // The log says nothing of this struct, so it is taken to be as the game has it until a hash shows
  // otherwise.
  void pair_unknown_members(const Structs& structs, FieldPair& made) {
    std::size_t unnamed = 0;
    for (const StateLayout& member : structs.game->members) {
      const std::string name = member.is_unnamed() ? cat("value", unnamed) : member.name;
      const StateLayout& old = unknown(structs.log.path.member(name), name);
      if (member.is_always && map_.guess(choices_, member, Guess::Kind::member, 2, old.path) == 1) {
        note_added(member, made);
      } else {
        made.members.push_back(pair(old, member, structs.record));
        unnamed += member.is_unnamed() ? 1U : 0U;
      }
    }
  }

  void add_old_member(const Structs& structs, const StateLayout& member, FieldPair& made) {
    const StateLayout* source = pairing_.source_of(member);
    if (source == nullptr && !pairing_.is_declared_removed(member) && pairing_.has_moved_out(member)) {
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
    } else if (pairing_.is_declared_removed(member) || pairing_.is_removed(structs, member)) {
      map_.note({Kind::removed, member.path, type_of_field(member)});
      map_.left_out.emplace_back(&member, pairing_.is_declared_removed(member)
                                              ? "it was declared removed"
                                              : "the game no longer has it, or does not hash it");
      made.lacks_members = true;
    }
  }

  void add_new_member(const Structs& structs, const StateLayout& member, FieldPair& made) {
    if (!pairing_.is_free(member) || pairing_.has_moved_in(member)) {
      const auto is_own = [&member](const FieldPair& each) { return each.game == &member; };
      if (std::any_of(made.members.rbegin(), made.members.rend(), is_own)) return;
      return note_added_around(member, made);
    }
    bool is_new = pairing_.is_added(structs, member);
    if (is_new && !structs.log.was(Tag::structure)) {
      const FieldPath path = structs.log.path.member(member.name);
      const bool had_room = map_.guess(choices_, *structs.game, Guess::Kind::table, 2, structs.log.path) == 0;
      is_new = had_room == (map_.guess(choices_, member, Guess::Kind::member, 2, path) == 0);
      if (!is_new) return made.members.push_back(pair(unknown(path, member.name), member, structs.record));
    }
    is_new ? note_added(member, made) : made.members.push_back({nullptr, &member, member.name});
  }

  void note_added(const StateLayout& member, FieldPair& made) {
    map_.note({Kind::added, member.path, "", type_of_field(member)});
    map_.added.push_back(&member);
    made.is_unchanged = false;
  }

  // For a field that was moved here from another struct, or a new struct that has some.
  void note_added_around(const StateLayout& field, FieldPair& made) {
    made.is_unchanged = false;
    if (!pairing_.is_free(field)) return;
    if (!pairing_.has_moved_in(field)) return note_added(field, made);
    for (const StateLayout& member : field.members) note_added_around(member, made);
  }

  const MapChoices& choices_;
  FieldMap& map_;
  MemberPairing pairing_;
  MemberPairs pointers_;
  bool has_new_scopes_ = false;
};

}  // namespace

FieldMap::FieldMap(const StateLayout& log, const StateLayout& game, const Declarations& declared,
                   const MapChoices& choices) {
  Mapper mapper(log, declared, choices, *this);
  root = mapper.pair(log, game, game);
  const MemberPairs& pointers = mapper.pointers();
  MapChoices without_references = choices;
  for (const auto& [field, counterpart] : pointers) {
    if (counterpart->mark == Mark::reference) without_references.refuted.insert(field);
  }
  if (without_references.refuted != choices.refuted && has_lost_count_of_targets(log, *this)) {
    *this = FieldMap(log, game, declared, without_references);
    return;
  }
  const auto is_new_object = [](const StateLayout* field) { return may_hold_targets(*field); };
  const auto is_lost_object = [](const auto& each) { return may_hold_targets(*each.first); };
  has_moved_objects =
      !pointers.empty() && (has_moved_objects || std::any_of(added.begin(), added.end(), is_new_object));
  if ((has_moved_objects && !choices.has_old_identities) || mapper.has_new_scopes() ||
      std::any_of(left_out.begin(), left_out.end(), is_lost_object))
    doubted.insert(doubted.end(), pointers.begin(), pointers.end());
}

void FieldMap::note(LayoutChange change) {
  if (std::find(changes.begin(), changes.end(), change) == changes.end())
    changes.push_back(std::move(change));
}

std::size_t FieldMap::guess(const MapChoices& choices, const StateLayout& game, Guess::Kind kind,
                            std::size_t options, const FieldPath& log_path) {
  if (options < 2) return 0;
  guesses.push_back({{&game, kind}, options, log_path});
  const auto chosen = choices.options.find({&game, kind});
  return chosen != choices.options.end() && chosen->second < options ? chosen->second : 0;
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
