// Gives the targets of pointers the identities that they had under another layout.

#include <algorithm>
#include <map>

#include "archive/target_table.hpp"
#include "value/field_path.hpp"

namespace steplog::detail {
namespace {

using Event = Targets::Table::Event;
using WalkKey = std::vector<std::size_t>;

// Returns where the old walk met `path`: for each list around it, the list's rank and the element's place,
// and then its own rank. An element's place is that of the first event in it.
std::optional<WalkKey> walk_key(const std::string& path, std::size_t event, const FieldRanks& ranks,
                                std::map<std::string, std::size_t>& places) {
  WalkKey key;
  const auto add_rank = [&](const FieldPath& field) {
    const std::optional<std::size_t> rank = ranks(field.general().text());
    key.push_back(rank.value_or(0));
    return rank.has_value();
  };
  for (const FieldPath& prefix : FieldPath(path).prefixes()) {
    if (!prefix.text().ends_with(']')) continue;
    if (!add_rank(prefix)) return std::nullopt;
    key.push_back(places.try_emplace(prefix.text(), event).first->second);
  }
  return add_rank(FieldPath(path)) ? std::optional(std::move(key)) : std::nullopt;
}

}  // namespace

void Targets::Table::renumber(const FieldRanks& ranks) {
  std::vector<std::pair<WalkKey, std::size_t>> in_old_order;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (events[i].counted == Event::entity) continue;
    // An unhashed field is counted before its name is known.
    if (events[i].counted == Event::unhashed_field) {
      in_old_order.emplace_back(WalkKey(), i);
    } else if (std::optional<WalkKey> key = walk_key(events[i].path, i, ranks, places))
      in_old_order.emplace_back(std::move(*key), i);
  }
  std::sort(in_old_order.begin(), in_old_order.end());

  // What the old layout lacks keeps the number 0, which nothing had.
  std::vector<std::uint64_t> numbers(events.size());
  std::map<std::pair<std::size_t, TargetKey>, std::uint64_t> counts;
  for (const auto& [key, i] : in_old_order) numbers[i] = ++counts[{events[i].scope, events[i].counted}];

  std::vector<std::uint64_t> identities;
  identities.reserve(events.size());
  for (auto object = objects.begin(); const Event& event : events) {
    const std::uint64_t scope = event.scope != Event::whole_state ? identities[event.scope] : 0;
    identities.push_back(event.counted == Event::entity
                             ? entity_identity(scope, event.repeats, event.rank)
                             : counted_identity(scope, numbers[identities.size()], event.counted));
    if (event.counted > Event::unhashed_field) (object++)->identity = identities.back();
  }
}

}  // namespace steplog::detail
