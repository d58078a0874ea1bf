#pragma once

#include <optional>
#include <vector>

#include "steplog/detail/session/erased.hpp"
#include "value/field_path.hpp"

namespace steplog::detail {

/// A saved state, and where in the game's memory each of its numbers was while it was saved.
class LocatedState {
 public:
  explicit LocatedState(const StateRef& state);

  [[nodiscard]] Field root() const { return tree_.root(); }
  /// The address of each number in turn, or null for one whose address the game does not tell.
  [[nodiscard]] const std::vector<const void*>& addresses() const { return addresses_; }
  /// Returns the field at `path` if that is a single number.
  [[nodiscard]] std::optional<Field> number_at(const FieldPath& path) const;
  /// Returns null if `path` names no number, or one whose address the game does not tell.
  [[nodiscard]] const void* address_of(const FieldPath& path) const;
  /// Returns the path of the number that was at `address`, unless there were none or several.
  [[nodiscard]] std::optional<FieldPath> path_of(const void* address) const;

 private:
  std::vector<const void*> addresses_;
  Tree tree_;
};

}  // namespace steplog::detail
