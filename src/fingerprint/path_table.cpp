#include "fingerprint/path_table.hpp"

#include <algorithm>
#include <deque>

#include "steplog/detail/base/kernels.hpp"
#include "steplog/detail/base/limits.hpp"

namespace steplog::detail {

class PathTable::Grower {
 public:
  Grower(PathTable& table, const Node& root) : table_(table), used_(table.paths_.size()) {
    for (const std::string& text : table.paths_) {
      for (FieldPath path(text); !path.is_root();) above_table_.emplace((path = path.parent()).text());
    }
    merge(branch_at(nullptr, {}), root);
  }

  void grow(std::size_t budget) {
    // At first, room is held back for the fields that an empty list or a null will turn out to have.
    constexpr std::size_t held_for_each = 8;
    const std::size_t held = table_.considered_.empty() ? std::min(budget / 4, held_for_each * unopened_) : 0;
    const std::size_t limit = budget - held;
    open(limit, false);
    open(limit, true);
    for (const Branch& branch : branches_) {
      if (branch.chosen) table_.add(branch.path.text());
      constexpr std::size_t max_remembered = 65536;
      if (table_.considered_.size() < max_remembered) table_.considered_.insert(branch.hash);
    }
  }

 private:
  // One path, merged from all the forms that have it.
  struct Branch {
    FieldPath path;
    std::uint64_t hash;
    std::vector<Branch*> children;
    bool has_value = false;
    bool chosen = false;
    bool opened = false;
  };

  Branch& branch_at(Branch* parent, const FieldPath& path) {
    const std::string& text = path.text();
    if (text.size() > max_path_bytes) {
      parent->has_value = true;
      return *parent;
    }
    Branch*& branch = by_path_[text];
    if (branch == nullptr) {
      branch = &branches_.emplace_back(Branch{path, xxh3(text.data(), text.size()), {}});
      branch->opened = above_table_.contains(text);
      if (parent != nullptr) parent->children.push_back(branch);
    }
    return *branch;
  }

  void merge(Branch& branch, const Node& node) {
    if (node.unhashed) return;
    if (node.tag == Tag::structure) {
      for (const Node& member : node.children) {
        if (!member.unhashed) merge(branch_at(&branch, branch.path.member(member.name)), member);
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
    if (node.tag != Tag::array) branch_at(&branch, branch.path.size()).has_value = true;
    Branch* keys = node.tag == Tag::map ? &branch_at(&branch, branch.path.keys()) : nullptr;
    Branch& elements = branch_at(&branch, branch.path.all_elements());
    if (node.children.empty()) ++unopened_;
    for (const Node& form : node.children) {
      if (keys != nullptr) merge(*keys, form.children[0]);
      merge(elements, keys != nullptr ? form.children[1] : form);
    }
  }

  [[nodiscard]] bool is_listed(const Branch& branch) const {
    return branch.chosen || table_.slots_.contains(branch.path.text());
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

std::uint32_t PathTable::slot_of(const FieldPath& path, std::uint32_t otherwise) const {
  const auto found = slots_.find(path.text());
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

}  // namespace steplog::detail
