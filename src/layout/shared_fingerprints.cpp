#include "layout/shared_fingerprints.hpp"

#include <algorithm>
#include <set>

namespace steplog::detail {
namespace {

constexpr std::size_t no_group = ~std::size_t{0};

}  // namespace

SharedFingerprints::SharedFingerprints(const Side& a, const Side& b)
    : groups_(1), by_path_{{FieldPath(), 0}} {
  const std::set<std::string_view> in_b(b.paths.begin(), b.paths.end());
  for (const std::string& path : a.paths) {
    if (in_b.contains(path) && by_path_.try_emplace(FieldPath(path), groups_.size()).second)
      groups_.push_back({FieldPath(path)});
  }
  a_groups_ = assign_groups(a);
  b_groups_ = assign_groups(b);
}

std::size_t SharedFingerprints::group_of(FieldPath path) const {
  while (!by_path_.contains(path)) path = path.parent();
  return by_path_.at(path);
}

// A field with a fingerprint of its own is simply passed over. One with none spoils the sum that it is part
// of.
std::vector<std::size_t> SharedFingerprints::assign_groups(const Side& side) {
  const std::set<std::string_view> listed(side.paths.begin(), side.paths.end());
  for (const StateLayout* field : side.left_out) {
    std::vector<FieldPath> values;
    field->add_value_paths(values);
    for (FieldPath& path : values) {
      while (!path.is_root() && !listed.contains(path.text())) path = path.parent();
      if (!path.is_within(field->path)) groups_[group_of(path)].is_spoiled = true;
    }
  }
  std::vector<std::size_t> groups;
  for (const std::string& text : side.paths) {
    const FieldPath path(text);
    const bool is_left_out =
        std::any_of(side.left_out.begin(), side.left_out.end(),
                    [&path](const StateLayout* field) { return path.is_within(field->path); });
    if (is_left_out && by_path_.contains(path)) groups_[by_path_.at(path)].is_spoiled = true;
    groups.push_back(is_left_out ? no_group : group_of(path));
  }
  return groups;
}

std::vector<FieldPath> SharedFingerprints::changed(std::span<const std::uint16_t> a,
                                                   std::span<const std::uint16_t> b) const {
  std::vector<std::uint16_t> balance(groups_.size());
  const auto count = [&balance](const std::vector<std::size_t>& groups, std::span<const std::uint16_t> values,
                                int sign) {
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (groups[i] != no_group)
        balance[groups[i]] = static_cast<std::uint16_t>(balance[groups[i]] + sign * values[i]);
    }
  };
  count(a_groups_, a, 1);
  count(b_groups_, b, -1);
  std::vector<FieldPath> paths;
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    if (balance[i] != 0 && !groups_[i].is_spoiled) paths.push_back(groups_[i].path);
  }
  put_sizes_first(paths);
  return paths;
}

bool SharedFingerprints::covers(const FieldPath& path) const { return !groups_[group_of(path)].is_spoiled; }

}  // namespace steplog::detail
