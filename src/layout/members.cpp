#include "layout/members.hpp"

#include <algorithm>
#include <map>

namespace steplog::detail {
namespace {

bool has_same_type(const StateLayout* log, const StateLayout* game) {
  if (!log->is_described() || !game->is_described()) return true;
  return log->only_tag() == game->only_tag() &&
         (log->elements == nullptr || game->elements == nullptr || log->elements->is_like(*game->elements));
}

bool is_struct(const StateLayout& field) {
  return !field.members.empty() && field.mark != Mark::dynamic && field.cases.empty();
}

void add_leaves(const StateLayout& field, Members& into) {
  if (!is_struct(field)) return into.push_back(&field);
  for (const StateLayout& member : field.members) add_leaves(member, into);
}

Members leaves_of(const Members& fields) {
  Members leaves;
  for (const StateLayout* field : fields) add_leaves(*field, leaves);
  return leaves;
}

bool may_be_renamed(const StateLayout* log, const StateLayout* game) {
  const auto may_be_its_case = [log](const StateLayout& held) {
    return log->case_of(held.name) == nullptr || may_be_renamed(log->case_of(held.name), &held);
  };
  if (log->elements != nullptr && game->elements != nullptr && !log->elements->members.empty() &&
      !game->elements->members.empty() && !may_be_renamed(log->elements.get(), game->elements.get()))
    return false;
  return has_same_type(log, game) && std::all_of(game->cases.begin(), game->cases.end(), may_be_its_case) &&
         (share_a_name(*log, *game) || have_same_types(leaves_of({log}), leaves_of({game})));
}

MemberPairs side_by_side(const Members& log, const Members& game) {
  MemberPairs pairs;
  for (std::size_t i = 0; i < log.size(); ++i) pairs.emplace_back(log[i], game[i]);
  return pairs;
}

class AlignmentFinder {
 public:
  AlignmentFinder(const Members& log, const Members& game) : log_(log), game_(game) {}

  // Those that keep every type are looked for first, so that the limits do not crowd them out.
  std::vector<MemberPairs> find() {
    for (std::size_t changed_types = 0; changed_types <= max_changed_types; ++changed_types) {
      tries_left_ = max_tries;
      extend(0, 0, changed_types);
    }
    return std::move(found_);
  }

 private:
  static constexpr std::size_t max_found = 512;
  static constexpr std::size_t max_tries = 100'000;
  static constexpr std::size_t max_changed_types = 3;

  void extend(std::size_t i, std::size_t j, std::size_t changed_types) {
    if (found_.size() == max_found || tries_left_ == 0) return;
    --tries_left_;
    if (i == log_.size() || j == game_.size()) {
      if (changed_types == 0) found_.push_back(pairs_);
      return;
    }
    const std::size_t cost = has_same_type(log_[i], game_[j]) ? 0 : 1;
    if (cost <= changed_types && log_[i]->is_like(*game_[j])) {
      pairs_.emplace_back(log_[i], game_[j]);
      extend(i + 1, j + 1, changed_types - cost);
      pairs_.pop_back();
    }
    if (log_.size() - i > game_.size() - j) extend(i + 1, j, changed_types);
    if (log_.size() - i < game_.size() - j) extend(i, j + 1, changed_types);
  }

  const Members& log_;
  const Members& game_;
  MemberPairs pairs_;
  std::vector<MemberPairs> found_;
  std::size_t tries_left_ = 0;
};

}  // namespace

bool have_same_types(const Members& log, const Members& game) {
  return std::equal(log.begin(), log.end(), game.begin(), game.end(), has_same_type);
}

std::vector<MemberPairs> alignments(const Members& log, const Members& game) {
  // More members than this are the elements of a list, which the game's code gives one by one.
  constexpr std::size_t max_members = 256;
  if (std::max(log.size(), game.size()) > max_members) return {};
  return AlignmentFinder(log, game).find();
}

MemberPairs pair_in_place(const Members& log, const Members& game) {
  if (std::equal(log.begin(), log.end(), game.begin(), game.end(), may_be_renamed))
    return side_by_side(log, game);
  const Members old_leaves = leaves_of(log);
  const Members new_leaves = leaves_of(game);
  const bool is_regrouped =
      std::equal(old_leaves.begin(), old_leaves.end(), new_leaves.begin(), new_leaves.end(), may_be_renamed);
  if (!is_regrouped) return {};
  // Names count for more than places.
  const MemberPairs by_place = side_by_side(old_leaves, new_leaves);
  const MemberPairs by_name = pair_moved(log, game);
  const bool agrees = std::all_of(by_name.begin(), by_name.end(), [&by_place](const auto& pair) {
    return std::find(by_place.begin(), by_place.end(), pair) != by_place.end();
  });
  return agrees ? by_place : MemberPairs();
}

MemberPairs pair_moved(const Members& log, const Members& game) {
  const Members old_leaves = leaves_of(log);
  std::map<std::string_view, std::pair<Members, Members>> by_name;
  for (const StateLayout* leaf : old_leaves) by_name[leaf->name].first.push_back(leaf);
  for (const StateLayout* leaf : leaves_of(game)) by_name[leaf->name].second.push_back(leaf);
  MemberPairs pairs;
  for (const StateLayout* leaf : old_leaves) {
    const auto& [was, now] = by_name.at(leaf->name);
    if (!leaf->is_unnamed() && was.size() == 1 && now.size() == 1 && may_be_renamed(leaf, now[0]))
      pairs.emplace_back(leaf, now[0]);
  }
  return pairs;
}

bool are_named_alike(const StateLayout& log, const StateLayout& game) {
  return log.name == game.name || share_a_name(log, game);
}

bool share_a_name(const StateLayout& log, const StateLayout& game) {
  return std::any_of(log.members.begin(), log.members.end(), [&game](const StateLayout& member) {
    return !member.is_unnamed() && game.member(member.name) != nullptr;
  });
}

}  // namespace steplog::detail
