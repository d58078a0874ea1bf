#pragma once

#include <list>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <unordered_map>

#include "value/field_path.hpp"

namespace steplog::detail {

/// The hashed fields of a state, with their names, types and order.
///
/// One state shows only a part of that, because a list may be empty and a pointer null. So a StateLayout is
/// merged from many states of one run. It also notes when each field was first seen, since a member that
/// comes and goes during a run is data, such as the key of a table.
class StateLayout {
 public:
  static constexpr std::uint64_t never = ~std::uint64_t{0};

  explicit StateLayout(FieldPath where = {}, std::string called = {}, bool in_list = false)
      : path(std::move(where)), name(std::move(called)), is_in_list(in_list) {}
  StateLayout(const StateLayout&) = delete;
  StateLayout& operator=(const StateLayout&) = delete;

  /// Adds what the shape of the state before step `moment` shows. Returns whether any of it is new.
  bool merge(const Node& node, std::uint64_t moment);
  /// Adds a path from a log's table, which tells a field's name and place but not its type. `lists` has
  /// the paths of the table's lists and maps, whose `size` and `keys` are no members.
  void add_path(const FieldPath& listed, const std::set<FieldPath>& lists, std::uint64_t moment);
  /// Call this once after the last `add_path`.
  void finish_paths();

  [[nodiscard]] bool was(Tag tag) const { return (tags_ >> static_cast<unsigned>(tag) & 1U) != 0; }
  /// Whether a state has shown what it holds. Null and a second pointer to an object do not show that.
  [[nodiscard]] bool is_described() const;
  /// Returns its type if it has only ever had one, and otherwise `Tag::end`.
  [[nodiscard]] Tag only_tag() const;
  /// Whether a value of one of the two can stand for a value of the other, as numbers of any type can.
  [[nodiscard]] bool is_like(const StateLayout& other) const;
  /// Whether the game's code gave it no name, so that it is called `value0` or the like.
  [[nodiscard]] bool is_unnamed() const;

  /// These return null if there is no such field.
  [[nodiscard]] const StateLayout* member(const std::string& called) const;
  [[nodiscard]] const StateLayout* case_of(std::string_view label) const;

  /// Appends the general paths of the values within it, which are what fingerprints are sums of.
  void add_value_paths(std::vector<FieldPath>& into) const;
  /// Whether it has a field at the general path `wanted`, in any of its cases.
  [[nodiscard]] bool has_path(const FieldPath& wanted) const;

  const FieldPath path;
  /// A member's name, or a case's label.
  const std::string name;
  const bool is_in_list;
  /// The step that came next when it was first seen.
  std::uint64_t first_seen = never;
  /// Whether its struct has never been seen without it.
  bool is_always = true;
  /// Whether it is an unordered container.
  bool is_ranked = false;
  Mark mark = Mark::none;

  std::list<StateLayout> members;
  /// What a variant or a pointer to a base has held.
  std::list<StateLayout> cases;
  std::unique_ptr<StateLayout> keys;
  std::unique_ptr<StateLayout> elements;

 private:
  bool merge_members(const Node& node, std::uint64_t moment);
  bool merge_elements(const Node& node, std::uint64_t moment);
  void add_parts(std::span<const std::string> parts, const std::set<FieldPath>& lists, std::uint64_t moment,
                 bool is_in_case);
  StateLayout& part(std::unique_ptr<StateLayout>& slot, const FieldPath& where);

  std::uint32_t tags_ = 0;
  std::unordered_map<std::string, std::list<StateLayout>::iterator> by_name_;
  /// How many shapes have been merged into it, and which of its struct's was the last to have it.
  std::uint64_t merges_ = 0;
  std::uint64_t last_merge_ = 0;
};

/// Calls `visit(name, index)` for each hashed child of a struct. The unnamed ones are numbered without the
/// unhashed ones, as they are in the paths of fingerprints.
template <class Visit>
void for_each_hashed_member(const Node& structure, const Visit& visit) {
  std::size_t unnamed = 0;
  for (std::size_t i = 0; i < structure.children.size(); ++i) {
    const Node& child = structure.children[i];
    if (!child.unhashed) visit(child.named ? child.name : "value" + std::to_string(unnamed++), i);
  }
}

}  // namespace steplog::detail
