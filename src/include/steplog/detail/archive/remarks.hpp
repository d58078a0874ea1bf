#pragma once

#include <atomic>
#include <string>
#include <typeinfo>
#include <vector>

namespace steplog::detail {

/// Something about a type that the game's author should be told.
enum class Remark {
  no_fields,      ///< It has members, but its function gave none.
  extra_members,  ///< It adds members to a standard container, and has no function of its own.
  two_types,      ///< A shared object of this type is pointed to as another type too.
  new_hash,       ///< Release 1 walked it in another way, so its hash may have changed.
};

/// Whether the function of T has ever given a field. One that gives none only at times is no cause for a
/// warning.
template <class T>
inline std::atomic<bool> has_given_fields = false;

/// Collects the remarks of an Encoder, once for each type.
class TypeRemarks {
 public:
  /// The remark is withdrawn if `withdrawn` is given and becomes true.
  void add(Remark remark, const std::type_info& type, const std::atomic<bool>* withdrawn = nullptr);
  /// Says that a pointer was met that points to nothing in the state.
  void add_outside_pointer() { has_outside_pointer_ = true; }

  /// Returns a sentence for each type that is not hashed or loaded as its author would expect.
  [[nodiscard]] std::vector<std::string> warnings() const;
  /// Returns the names of the types with `Remark::new_hash`, joined by commas.
  [[nodiscard]] std::string types_with_new_hashes() const;

 private:
  struct Entry {
    Remark remark;
    const std::type_info* type;
    const std::atomic<bool>* withdrawn;
  };

  std::vector<Entry> entries_;
  bool has_outside_pointer_ = false;
};

}  // namespace steplog::detail
