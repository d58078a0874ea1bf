#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "steplog/detail/reflect/wrappers.hpp"

namespace steplog::detail {

class Locator;

/// A whole state, as far as is needed to find the objects in it. It is empty for an input.
struct Root {
  const void* object = nullptr;
  void (*locate)(const void* object, Locator& locator) = nullptr;
};

/// What a saved state says of one pointer's target. The path may be empty.
struct SavedPointer {
  std::uint64_t identity;
  std::string_view path;
};

/// For the general path of a field: where another layout has it in the order of the walk, or nothing if it
/// has no such field.
using FieldRanks = std::function<std::optional<std::size_t>(const std::string& path)>;

/// Turns the pointers in a state into identities, which are the same in every run, and back again.
///
/// The first pointer that is not null makes it walk the whole state with a Locator. So a state without any
/// costs nothing. docs/format.md defines an identity.
class Targets {
 public:
  Targets();
  Targets(Targets&& other) noexcept;
  Targets& operator=(Targets&& other) noexcept;
  ~Targets();

  /// Forgets the last state. `with_paths` is for `path_of_last`, and for the paths that `restore` is given.
  void begin(const Root& root, bool with_paths = false) {
    root_ = root;
    with_paths_ = with_paths;
    is_located_ = false;
  }

  /// Until this is called with null, gives the identities of that other layout. `ranks` must last so long.
  void number_by(const FieldRanks* ranks) { ranks_ = ranks; }

  /// Never follows `pointer`. Throws `Errc::misuse` if there is no root.
  std::uint64_t identity_of(const void* pointer, TargetKey type);
  /// The path of the object that `identity_of` has just found, or nothing if that was asked for before.
  [[nodiscard]] std::string path_of_last();

  /// Sets the pointers of a state that has been loaded. `saved` has one for each, in the order of the walk.
  /// With `only_placeholders`, the pointers that are no `placeholder` were not saved, and keep their values.
  /// Returns false if their number is wrong, or if one names no object of the pointer's type.
  bool restore(std::span<const SavedPointer> saved, bool only_placeholders);
  static const void* placeholder();

  struct Table;

 private:
  void locate();

  Root root_;
  const FieldRanks* ranks_ = nullptr;
  bool with_paths_ = false;
  bool is_located_ = false;
  std::unique_ptr<Table> table_;
};

}  // namespace steplog::detail
