#pragma once

#include <algorithm>
#include <vector>

namespace steplog::cli {

/// Sorts items into groups that agree, to find the odd ones out. An item joins the first group for which
/// `agrees(group, item)` is true. The groups are returned by falling `weight(group)`, and
/// groups of equal weight stay in the order of their first items.
template <class Item, class Agrees, class Weight>
std::vector<std::vector<Item>> group_by_agreement(const std::vector<Item>& items, const Agrees& agrees,
                                                  const Weight& weight) {
  using Group = std::vector<Item>;
  std::vector<Group> groups;
  for (const Item& item : items) {
    const auto found =
        std::find_if(groups.begin(), groups.end(), [&](const Group& group) { return agrees(group, item); });
    (found == groups.end() ? groups.emplace_back() : *found).push_back(item);
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [&](const Group& a, const Group& b) { return weight(a) > weight(b); });
  return groups;
}

}  // namespace steplog::cli
