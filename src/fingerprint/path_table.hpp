#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "steplog/detail/value/shape.hpp"
#include "value/field_path.hpp"

namespace steplog::detail {

/// The field paths that have a fingerprint. A path stands for all its elements, as in `units[].hp`, and
/// covers whatever below it has no path of its own. The first is always "", the whole state.
/// Paths are only ever added, so a fingerprint's position keeps its meaning.
class PathTable {
 public:
  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }
  /// The position of `path`, or `otherwise`.
  [[nodiscard]] std::uint32_t slot_of(const FieldPath& path, std::uint32_t otherwise) const;

  void assign(std::span<const std::string> paths);
  void require(const std::string& path);
  /// Opens what is new in `root`, breadth first, while the table stays within `budget` paths.
  void grow(const Node& root, std::size_t budget);

 private:
  class Grower;

  void add(const std::string& path);

  std::vector<std::string> paths_;
  std::unordered_map<std::string, std::uint32_t> slots_;
  std::unordered_set<std::uint64_t> considered_;  // Hashes of the paths that have had their chance.
};

}  // namespace steplog::detail
