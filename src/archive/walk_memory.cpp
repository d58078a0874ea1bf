#include "steplog/detail/archive/walk_memory.hpp"

#include <algorithm>

namespace steplog::detail {

DerivedCache::Slot& DerivedCache::slot_for(const std::type_info& type, Find find) {
  for (std::size_t at = first_slot_for(type, find);; ++at) {
    Slot& slot = storage_[at & mask_];
    if (slot.type == nullptr || (slot.type == &type && slot.find == find)) return slot;
  }
}

DerivedCache::Found DerivedCache::search(const std::type_info& type, Find find) {
  // A type that is not in its first slot comes here for every object. So the table stays sparse, and a small
  // one also grows as soon as two types want the same slot.
  constexpr std::size_t small_table = 4096;
  const bool is_taken = slots_[first_slot_for(type, find) & mask_].type != nullptr;
  if (8 * used_ >= storage_.size() || (is_taken && storage_.size() < small_table)) {
    storage_.assign(std::max<std::size_t>(64, 4 * storage_.size()), {});
    slots_ = storage_.data();
    mask_ = storage_.size() - 1;
    used_ = 0;
  }
  Slot& slot = slot_for(type, find);
  if (slot.type == nullptr) {
    slot = {&type, find, find(type)};
    ++used_;
  }
  return slot.found;
}

}  // namespace steplog::detail
