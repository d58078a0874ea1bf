#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <typeinfo>
#include <vector>

namespace steplog::detail {

/// The shared objects that one walk has met, numbered in the order of meeting, so that a second pointer
/// to one is saved as that number and never as an address.
class SharedObjects {
 public:
  /// The number of the object if it was met before. If not, it is given the next one.
  std::optional<std::uint32_t> meet(std::shared_ptr<const void> object, const std::type_info& type);
  /// Does the same, but gives no number to an object that is new.
  std::optional<std::uint32_t> find(const void* object, const std::type_info& type);
  /// Whether an object of another type was met at this address.
  [[nodiscard]] bool has_other_type_at(const void* object, const std::type_info& type) const;
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(objects_.size()); }
  void clear() {
    objects_.clear();
    slots_.clear();
  }

 private:
  struct Object {
    std::shared_ptr<const void> address;  // Kept alive, so that a temporary's address is not used twice.
    const std::type_info* type;
  };

  std::uint32_t& slot_for(const void* address, const std::type_info& type);

  std::vector<Object> objects_;
  std::vector<std::uint32_t> slots_;  // An open-addressed table of 1 + a number; 0 is free.
};

/// The hash never sees unhashed fields, so the objects that are first met there are numbered apart, from this
/// up.
inline constexpr std::uint32_t first_unhashed_object = 0x80000000;

/// The virtual bases met in the objects being walked. Each is walked once, however many paths lead to it.
class VirtualBases {
 public:
  /// False if the base was met before.
  bool meet(const void* address, const std::type_info& type);

  [[nodiscard]] std::size_t mark() const { return used_; }
  void forget_since(std::size_t mark) { used_ = mark; }

 private:
  std::vector<std::pair<const void*, const std::type_info*>> bases_;
  std::size_t used_ = 0;
};

}  // namespace steplog::detail
