#pragma once

#include "cli/symbols/debug_info.hpp"

#ifdef STEPLOG_HAS_LIBDW

namespace steplog::cli {

/// A type in the debug information, without its typedefs and qualifiers. Hold the lock of DebugInfo to use
/// it.
class Type {
 public:
  enum class Kind { other, boolean, signed_integer, unsigned_integer, real, pointer, array, record };

  struct Member;

  /// Returns the type of a variable, a member, or what a pointer or an array holds. It is `other` for `void`.
  static Type of(Dwarf_Die entry, DebugInfo& file);
  /// Returns a class by its qualified name, if one of the units that have been read defines it.
  static std::optional<Type> named(const std::string& name, DebugInfo& file);

  [[nodiscard]] Kind kind() const { return kind_; }
  /// It is 0 if it is not known.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::string name() const;
  /// For a pointer, a reference or an array. An array of arrays counts as one long array.
  [[nodiscard]] Type element() const { return of(entry_, *file_); }
  /// The members and base classes of a record.
  [[nodiscard]] const std::vector<Member>& members() const;
  [[nodiscard]] bool is_union() const;
  /// Whether the objects of this class begin with a pointer to their virtual functions.
  [[nodiscard]] bool is_polymorphic() const;
  /// Returns a value of this type as the source would spell it.
  [[nodiscard]] std::string describe(std::uint64_t bits) const;
  /// It is the same for two Types that come from one entry.
  [[nodiscard]] const void* identity() const { return entry_.addr; }

 private:
  Type(Dwarf_Die entry, DebugInfo& file);

  Dwarf_Die entry_;
  DebugInfo* file_;
  /// The typedef that it was reached by, which is the only name that some structs have.
  const char* alias_ = nullptr;
  Kind kind_ = Kind::other;
  std::uint64_t size_ = 0;
};

struct Type::Member {
  /// It is empty for a base class.
  std::string_view name;
  std::uint64_t offset;
  Type type;
  Dwarf_Die entry;
};

}  // namespace steplog::cli

#endif
