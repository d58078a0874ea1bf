#pragma once

#include "steplog/detail/archive/deferments.hpp"
#include "steplog/detail/archive/targets.hpp"
#include "steplog/detail/archive/visited.hpp"
#include "steplog/detail/reflect/ranking.hpp"

namespace steplog::detail {

/// Remembers how the objects of each derived type are saved, because finding that out hashes the type's name.
class DerivedCache {
 public:
  /// Stands for the function of any archive.
  using Found = void (*)();
  using Find = Found (*)(const std::type_info& type);

  /// Returns `find(type)`.
  Found get(const std::type_info& type, Find find) {
    const Slot& slot = slots_[first_slot_for(type, find) & mask_];
    if (slot.type != &type || slot.find != find) [[unlikely]]
      return search(type, find);
    return slot.found;
  }

 private:
  struct Slot {
    const std::type_info* type;
    Find find;
    Found found;
  };
  static constexpr Slot no_slot{};

  static std::size_t first_slot_for(const std::type_info& type, Find find) {
    return (reinterpret_cast<std::uintptr_t>(&type) + reinterpret_cast<std::uintptr_t>(find)) / sizeof(void*);
  }
  Found search(const std::type_info& type, Find find);
  Slot& slot_for(const std::type_info& type, Find find);

  const Slot* slots_ = &no_slot;
  std::size_t mask_ = 0;
  std::size_t used_ = 0;
  std::vector<Slot> storage_;
};

/// What any walk of a game's types has to remember on its way. If it is kept, the next walk allocates
/// nothing.
struct WalkMemory {
  /// Forgets the last walk, which may have ended in an exception.
  void begin(const Root& root, bool with_paths = false) {
    shared_objects.clear();
    virtual_bases.forget_since(0);
    deferments.clear();
    rankings.give_all_back();
    targets.begin(root, with_paths);
  }

  SharedObjects shared_objects;
  VirtualBases virtual_bases;
  Deferments deferments;
  DerivedCache derived_types;
  Rankings rankings;
  Targets targets;
};

}  // namespace steplog::detail
