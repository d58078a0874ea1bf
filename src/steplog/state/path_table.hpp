#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "steplog/state/shape.hpp"

namespace steplog::detail {

/// The field paths that have a fingerprint. A path stands for all its elements, as in `units[].hp`, and
/// covers whatever below it has no path of its own. The first is always "", the whole state.
/// Paths are only ever added, so a fingerprint's position keeps its meaning.
class PathTable {
 public:
  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }
  /// The position of `path`, or `otherwise`.
  [[nodiscard]] std::uint32_t slot_of(const std::string& path, std::uint32_t otherwise) const;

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

std::string size_path(std::string_view list);
std::string keys_path(std::string_view map);
std::string elements_path(std::string_view list);

/// One side's fingerprints, each beside its path.
struct Prints {
  std::span<const std::string> paths;
  std::span<const std::uint16_t> values;
};

/// The paths whose fingerprints differ, sizes first. The tables may differ: a path that only one has is
/// counted towards the nearest one above it that both have.
std::vector<std::string> changed_paths(Prints a, Prints b);

}  // namespace steplog::detail
