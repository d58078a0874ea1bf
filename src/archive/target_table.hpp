#pragma once

#include <unordered_map>
#include <vector>

#include "steplog/detail/archive/targets.hpp"

namespace steplog::detail {

/// The objects that a Locator has found in one state.
struct Targets::Table {
  struct Object {
    const void* address;
    TargetKey type;
    std::uint64_t identity;
    bool is_hashed;
  };

  void clear();
  /// Returns the object that was added last at this address and with this type, or null.
  Object* find(const void* address, TargetKey type);
  void add(const Object& object);
  /// Sets the pointer at `pointer` to the target of the next of `identities`.
  void restore_next(void* pointer, TargetKey type);

  std::vector<Object> objects;
  /// An open-addressed table of 1 + a position in `objects`; 0 is free.
  std::vector<std::uint32_t> slots;
  /// One for each object, if paths were asked for.
  std::vector<std::string> paths;
  std::size_t last_found = 0;
  /// How many types had been wanted when the objects were looked for.
  std::uint64_t announcements = 0;

  // These are for a state that has been loaded.
  bool is_restoring = false;
  bool has_failed = false;
  std::span<const std::uint64_t> identities;
  std::unordered_map<std::uint64_t, const Object*> by_identity;

 private:
  std::uint32_t& slot_for(const void* address, TargetKey type);
};

}  // namespace steplog::detail
