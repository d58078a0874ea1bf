#include "steplog/state/path_table.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "steplog/base/kernels.hpp"
#include "steplog/base/limits.hpp"
#include "steplog/base/text.hpp"
#include "steplog/state/describe.hpp"

namespace steplog::detail {
namespace {

std::string_view parent_of(std::string_view path) {
  const std::size_t cut = path.find_last_of(".[");
  return path.substr(0, cut == std::string_view::npos ? 0 : cut);
}

}  // namespace

std::string size_path(std::string_view list) { return member_path(list, "size"); }
std::string keys_path(std::string_view map) { return member_path(map, "keys"); }
std::string elements_path(std::string_view list) { return cat(list, "[]"); }

class PathTable::Grower {
 public:
  Grower(PathTable& table, const Node& root) : table_(table), used_(table.paths_.size()) {
    for (std::string_view path : table.paths_) {
      while (!path.empty()) above_table_.emplace(path = parent_of(path));
    }
    merge(branch_at(nullptr, ""), root);
  }

  void grow(std::size_t budget) {
    // Room is held back for the fields that an empty list or a null will turn out to have.
    constexpr std::size_t held_for_each = 8;
    const std::size_t limit = budget - std::min(budget / 4, held_for_each * unopened_);
    open(limit, false);
    open(limit, true);
    for (const Branch& branch : branches_) {
      if (branch.chosen) table_.add(branch.path);
      constexpr std::size_t max_remembered = 65536;
      if (table_.considered_.size() < max_remembered) table_.considered_.insert(branch.hash);
    }
  }

 private:
  // One path, merged from all the forms that have it.
  struct Branch {
    std::string path;
    std::uint64_t hash;
    std::vector<Branch*> children;
    bool has_value = false;
    bool chosen = false;
    bool opened = false;
  };

  Branch& branch_at(Branch* parent, const std::string& path) {
    if (path.size() > max_path_bytes) {
      parent->has_value = true;
      return *parent;
    }
    Branch*& branch = by_path_[path];
    if (branch == nullptr) {
      branch = &branches_.emplace_back(Branch{path, xxh3(path.data(), path.size()), {}});
      branch->opened = above_table_.contains(path);
      if (parent != nullptr) parent->children.push_back(branch);
    }
    return *branch;
  }

  void merge(Branch& branch, const Node& node) {
    if (node.unhashed) return;
    if (node.tag == Tag::structure) {
      for (const Node& member : node.children) {
        if (!member.unhashed) merge(branch_at(&branch, member_path(branch.path, member.name)), member);
      }
    } else if (is_sequence(node.tag)) {
      merge_sequence(branch, node);
    } else {
      branch.has_value = true;
      if (node.tag == Tag::choice) merge(branch, node.children[0]);
      if (node.tag == Tag::choice || node.tag == Tag::null) ++unopened_;
    }
  }

  void merge_sequence(Branch& branch, const Node& node) {
    if (node.tag != Tag::array) branch_at(&branch, size_path(branch.path)).has_value = true;
    Branch* keys = node.tag == Tag::map ? &branch_at(&branch, keys_path(branch.path)) : nullptr;
    Branch& elements = branch_at(&branch, elements_path(branch.path));
    if (node.children.empty()) ++unopened_;
    for (const Node& form : node.children) {
      if (keys != nullptr) merge(*keys, form.children[0]);
      merge(elements, keys != nullptr ? form.children[1] : form);
    }
  }

  [[nodiscard]] bool is_listed(const Branch& branch) const {
    return branch.chosen || table_.slots_.contains(branch.path);
  }

  // A branch opens whole or not at all, so that one wide struct does not starve its siblings. What room
  // that leaves is spent in a second pass, with `in_part`.
  void open(std::size_t limit, bool in_part) {
    for (std::deque<Branch*> queue{&branches_.front()}; !queue.empty(); queue.pop_front()) {
      Branch& branch = *queue.front();
      std::vector<Branch*> fresh;
      if (branch.has_value && !is_listed(branch)) fresh.push_back(&branch);
      for (Branch* child : branch.children) {
        if (!is_listed(*child) && !child->opened && !table_.considered_.contains(child->hash)) {
          fresh.push_back(child);
        }
      }
      const bool replaced = branch.chosen && !branch.has_value && !branch.opened && !fresh.empty();
      const bool fits = used_ + fresh.size() <= limit + (replaced ? 1 : 0);
      if (fits && replaced) {
        branch.chosen = false;
        --used_;
      }
      for (Branch* added : fresh) {
        if (!fits && (!in_part || used_ >= limit)) break;
        added->chosen = branch.opened = true;
        ++used_;
      }
      std::copy_if(branch.children.begin(), branch.children.end(), std::back_inserter(queue),
                   [&](const Branch* child) { return is_listed(*child) || child->opened; });
    }
  }

  PathTable& table_;
  std::size_t used_;
  std::size_t unopened_ = 0;
  std::deque<Branch> branches_;
  std::unordered_map<std::string, Branch*> by_path_;
  std::unordered_set<std::string> above_table_;
};

std::uint32_t PathTable::slot_of(const std::string& path, std::uint32_t otherwise) const {
  const auto found = slots_.find(path);
  return found == slots_.end() ? otherwise : found->second;
}

void PathTable::add(const std::string& path) {
  slots_.try_emplace(path, static_cast<std::uint32_t>(paths_.size()));
  paths_.push_back(path);
}

void PathTable::assign(std::span<const std::string> paths) {
  *this = {};
  for (const std::string& path : paths) add(path);
}

void PathTable::require(const std::string& path) {
  if (paths_.empty()) add("");
  if (!slots_.contains(path) && paths_.size() < max_paths) add(path);
}

void PathTable::grow(const Node& root, std::size_t budget) {
  if (paths_.empty()) add("");
  if (paths_.size() < budget) Grower(*this, root).grow(budget);
}

std::vector<std::string> changed_paths(Prints a, Prints b) {
  a.paths = a.paths.first(std::min(a.paths.size(), a.values.size()));
  b.paths = b.paths.first(std::min(b.paths.size(), b.values.size()));
  if (a.paths.empty() || b.paths.empty()) return {};
  const std::unordered_set<std::string_view> in_b(b.paths.begin(), b.paths.end());
  std::map<std::string_view, std::uint16_t> balance{{"", 0}};
  for (const std::string& path : a.paths) {
    if (in_b.contains(path)) balance[path] = 0;
  }
  const auto count = [&balance](const Prints& side, int sign) {
    for (std::size_t i = 0; i < side.paths.size(); ++i) {
      std::string_view path = side.paths[i];
      while (!balance.contains(path)) path = parent_of(path);
      balance[path] = static_cast<std::uint16_t>(balance[path] + sign * side.values[i]);
    }
  };
  count(a, 1);
  count(b, -1);

  std::vector<std::string> changed;
  for (const std::string& path : a.paths) {
    const auto found = balance.find(path);
    if (found != balance.end() && std::exchange(found->second, 0) != 0) changed.push_back(path);
  }
  std::stable_partition(changed.begin(), changed.end(), [](const auto& path) { return !path.empty(); });
  std::stable_partition(changed.begin(), changed.end(),
                        [](const auto& path) { return path == size_path(parent_of(path)); });
  return changed;
}

}  // namespace steplog::detail
