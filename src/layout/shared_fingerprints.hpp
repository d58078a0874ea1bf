#pragma once

#include "compare/checkpoints.hpp"
#include "layout/state_layout.hpp"

namespace steplog::detail {

/// Compares the fingerprints of two runs, without those that a field of only one of them counts towards.
class SharedFingerprints {
 public:
  /// One run's table of paths, and its fields that cannot be compared.
  struct Side {
    std::span<const std::string> paths;
    std::vector<const StateLayout*> left_out;
  };

  SharedFingerprints(const Side& a, const Side& b);

  /// Returns the paths whose fingerprints differ. There must be as many as the tables have paths.
  [[nodiscard]] std::vector<FieldPath> changed(std::span<const std::uint16_t> a,
                                               std::span<const std::uint16_t> b) const;
  /// Whether a change in the value at this general path would show.
  [[nodiscard]] bool covers(const FieldPath& path) const;

 private:
  /// A path that both tables have.
  struct Group {
    FieldPath path;
    bool is_spoiled = false;
  };

  [[nodiscard]] std::size_t group_of(FieldPath path) const;
  std::vector<std::size_t> assign_groups(const Side& side);

  std::vector<Group> groups_;
  std::map<FieldPath, std::size_t> by_path_;
  /// The group that each fingerprint of the two sides counts towards.
  std::vector<std::size_t> a_groups_;
  std::vector<std::size_t> b_groups_;
};

}  // namespace steplog::detail
