#include "layout/pointer_doubts.hpp"

#include <algorithm>

namespace steplog::detail {
namespace {

class LostCountFinder {
 public:
  explicit LostCountFinder(const FieldMap& map) {
    for (const auto& [field, reason] : map.left_out) left_out_.insert(field);
  }

  // The entities of a keyed collection are known by their ids, and are not counted.
  bool finds_in(const StateLayout& field, bool is_lost) {
    is_lost = is_lost || left_out_.contains(&field);
    if (field.mark == Mark::keyed) return false;
    if (const StateLayout* element = field.elements.get(); element != nullptr && !element->members.empty()) {
      MemberTypes members;
      for (const StateLayout& member : element->members) members.emplace(member.name, member.only_tag());
      if (!is_lost && lost_elements_.contains(members)) return true;
      if (is_lost) lost_elements_.insert(std::move(members));
    }
    const auto finds = [&](const StateLayout& inner) { return finds_in(inner, is_lost); };
    return (field.elements != nullptr && finds(*field.elements)) ||
           std::any_of(field.members.begin(), field.members.end(), finds) ||
           std::any_of(field.cases.begin(), field.cases.end(), finds);
  }

 private:
  using MemberTypes = std::map<std::string_view, Tag>;

  std::set<const StateLayout*> left_out_;
  std::set<MemberTypes> lost_elements_;
};

}  // namespace

bool may_hold_targets(const StateLayout& field) {
  const Tag tag = field.only_tag();
  return !is_scalar(tag) && tag != Tag::text && tag != Tag::array;
}

bool has_lost_count_of_targets(const StateLayout& log, const FieldMap& map) {
  return !map.left_out.empty() && LostCountFinder(map).finds_in(log, false);
}

}  // namespace steplog::detail
