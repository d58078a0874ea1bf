#include "layout/state_layout.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "steplog/detail/base/limits.hpp"

namespace steplog::detail {
namespace {

constexpr std::uint32_t bit_of(Tag tag) { return 1U << static_cast<unsigned>(tag); }

constexpr std::uint32_t number_tags = bit_of(Tag::f64) * 2 - bit_of(Tag::boolean);
constexpr std::uint32_t empty_tags = bit_of(Tag::null) | bit_of(Tag::same_as);

// Adds the tags that can stand for those in `tags`. A pointer to a base may hold the base itself.
std::uint32_t with_like_tags(std::uint32_t tags) {
  for (const std::uint32_t group :
       {number_tags, bit_of(Tag::array) | bit_of(Tag::list), bit_of(Tag::structure) | bit_of(Tag::choice)}) {
    if ((tags & group) != 0) tags |= group;
  }
  return tags & ~empty_tags;
}

}  // namespace

bool StateLayout::merge(const Node& node, std::uint64_t moment) {
  bool is_news = !was(node.tag) || (node.has(Framing::ranked) && !is_ranked);
  tags_ |= bit_of(node.tag);
  is_ranked = is_ranked || node.has(Framing::ranked);
  first_seen = std::min(first_seen, moment);
  if (node.mark != Mark::none) mark = node.mark;
  if (node.mark == Mark::dynamic) return is_news;
  if (node.tag == Tag::structure) return merge_members(node, moment) || is_news;
  if (is_sequence(node.tag)) return merge_elements(node, moment) || is_news;
  if (node.tag != Tag::choice) return is_news;
  auto* held = const_cast<StateLayout*>(case_of(node.label));
  if (held == nullptr) held = &cases.emplace_back(path, std::string(node.label), is_in_list);
  return held->merge(node.children[0], moment) || is_news;
}

bool StateLayout::merge_members(const Node& node, std::uint64_t moment) {
  const bool is_first = merges_++ == 0;
  bool is_news = false;
  auto next = members.begin();
  for_each_hashed_member(node, [&](const std::string& called, std::size_t index) {
    const auto [found, is_new] = by_name_.try_emplace(called);
    if (is_new) {
      found->second = members.emplace(next, path.member(called), called, is_in_list);
    } else if (is_first) {
      members.splice(next, members, found->second);
    }
    next = std::next(found->second);
    StateLayout& child = *found->second;
    if (is_new || is_first) child.is_always = is_first;
    child.last_merge_ = merges_;
    is_news = child.merge(node.children[index], moment) || is_news;
  });
  for (StateLayout& child : members) {
    if (child.last_merge_ != merges_ && std::exchange(child.is_always, false)) is_news = true;
  }
  return is_news;
}

StateLayout& StateLayout::part(std::unique_ptr<StateLayout>& slot, const FieldPath& where) {
  if (slot == nullptr) slot = std::make_unique<StateLayout>(where, "", true);
  return *slot;
}

bool StateLayout::merge_elements(const Node& node, std::uint64_t moment) {
  StateLayout& element = part(elements, path.all_elements());
  StateLayout* key = node.tag == Tag::map ? &part(keys, path.keys()) : nullptr;
  bool is_news = false;
  for (const Node& form : node.children) {
    if (key != nullptr) is_news = key->merge(form.children[0], moment) || is_news;
    is_news = element.merge(key != nullptr ? form.children[1] : form, moment) || is_news;
  }
  return is_news;
}

void StateLayout::add_path(const FieldPath& listed, const std::set<FieldPath>& lists, std::uint64_t moment) {
  const std::vector<std::string> parts = listed.parts();
  if (parts.size() <= max_nesting) add_parts(parts, lists, moment, false);
}

// A path does not tell which case of a choice it is from, so it becomes a member of the choice. If just one
// case has that member, the path also fills in what the saved states of that case have left open.
void StateLayout::add_parts(std::span<const std::string> parts, const std::set<FieldPath>& lists,
                            std::uint64_t moment, bool is_in_case) {
  first_seen = std::min(first_seen, moment);
  if (parts.empty()) return;
  const std::string& called = parts.front();
  if (lists.contains(path) && (!is_in_case || !is_described())) part(elements, path.all_elements());
  StateLayout* next = nullptr;
  if (called == "[]") {
    if (!is_in_case || elements != nullptr) next = &part(elements, path.all_elements());
  } else if (elements != nullptr && called == "keys") {
    next = &part(keys, path.keys());
  } else if (elements == nullptr || called != "size") {
    const auto has_it = [&called](const StateLayout& held) { return held.member(called) != nullptr; };
    if (std::count_if(cases.begin(), cases.end(), has_it) == 1)
      std::find_if(cases.begin(), cases.end(), has_it)->add_parts(parts, lists, moment, true);
    if (is_in_case && is_described() && !was(Tag::choice) && member(called) == nullptr) return;
    const auto [found, is_new] = by_name_.try_emplace(called);
    if (is_new) {
      found->second = members.emplace(members.end(), path.member(called), called, is_in_list);
      found->second->is_always = false;
    }
    next = &*found->second;
  }
  if (next != nullptr) next->add_parts(parts.subspan(1), lists, moment, is_in_case);
}

void StateLayout::finish_paths() {
  for (StateLayout& child : members) {
    if (merges_ == 0) child.is_always = child.first_seen == first_seen;
    child.finish_paths();
  }
  for (StateLayout& held : cases) held.finish_paths();
  if (keys != nullptr) keys->finish_paths();
  if (elements != nullptr) elements->finish_paths();
}

bool StateLayout::is_described() const { return (tags_ & ~empty_tags) != 0; }

Tag StateLayout::only_tag() const {
  const std::uint32_t tags = tags_ & ~empty_tags;
  return std::has_single_bit(tags) ? static_cast<Tag>(std::countr_zero(tags)) : Tag::end;
}

bool StateLayout::is_like(const StateLayout& other) const {
  if (mark == Mark::dynamic || other.mark == Mark::dynamic) return true;
  if (!is_described() || !other.is_described()) return true;
  return (with_like_tags(tags_) & other.tags_) != 0 && (mark == Mark::keyed) == (other.mark == Mark::keyed);
}

bool StateLayout::is_unnamed() const {
  constexpr std::string_view prefix = "value";
  return name.starts_with(prefix) && parse_decimal(std::string_view(name).substr(prefix.size()));
}

const StateLayout* StateLayout::member(const std::string& called) const {
  const auto found = by_name_.find(called);
  return found != by_name_.end() ? &*found->second : nullptr;
}

const StateLayout* StateLayout::case_of(std::string_view label) const {
  const auto found = std::find_if(cases.begin(), cases.end(),
                                  [label](const StateLayout& held) { return held.name == label; });
  return found != cases.end() ? &*found : nullptr;
}

void StateLayout::add_value_paths(std::vector<FieldPath>& into) const {
  const bool is_leaf = members.empty() && elements == nullptr;
  if (is_leaf || (tags_ & (number_tags | empty_tags | bit_of(Tag::text) | bit_of(Tag::choice))) != 0)
    into.push_back(path);
  if (elements != nullptr && only_tag() != Tag::array) into.push_back(path.size());
  if (keys != nullptr) keys->add_value_paths(into);
  if (elements != nullptr) elements->add_value_paths(into);
  for (const auto* children : {&members, &cases}) {
    for (const StateLayout& child : *children) child.add_value_paths(into);
  }
}

bool StateLayout::has_path(const FieldPath& wanted) const {
  if (wanted == path || !wanted.is_within(path)) return wanted == path;
  const auto has = [&wanted](const StateLayout& child) { return child.has_path(wanted); };
  return (keys != nullptr && has(*keys)) || (elements != nullptr && has(*elements)) ||
         std::any_of(members.begin(), members.end(), has) || std::any_of(cases.begin(), cases.end(), has);
}

}  // namespace steplog::detail
