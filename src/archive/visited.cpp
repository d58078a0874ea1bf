#include "steplog/detail/archive/visited.hpp"

#include <algorithm>

namespace steplog::detail {
namespace {

std::size_t first_slot_for(const void* address) {
  const std::uint64_t mixed = reinterpret_cast<std::uintptr_t>(address) * std::uint64_t{0x9e3779b97f4a7c15U};
  return static_cast<std::size_t>(mixed >> 32U);
}

}  // namespace

std::uint32_t& SharedObjects::slot_for(const void* address, const std::type_info& type) {
  for (std::size_t at = first_slot_for(address);; ++at) {
    std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
    if (slot == 0) return slot;
    // A pointer to an object and one to its first member have one address.
    const Object& object = objects_[slot - 1];
    if (object.address.get() == address && *object.type == type) return slot;
  }
}

std::optional<std::uint32_t> SharedObjects::meet(std::shared_ptr<const void> object,
                                                 const std::type_info& type) {
  if (2 * objects_.size() >= slots_.size()) {
    slots_.assign(std::max<std::size_t>(64, 4 * slots_.size()), 0);
    for (std::uint32_t i = 0; i < objects_.size(); ++i) {
      slot_for(objects_[i].address.get(), *objects_[i].type) = i + 1;
    }
  }
  std::uint32_t& slot = slot_for(object.get(), type);
  if (slot != 0) return slot - 1;
  objects_.push_back({std::move(object), &type});
  slot = static_cast<std::uint32_t>(objects_.size());
  return std::nullopt;
}

std::optional<std::uint32_t> SharedObjects::find(const void* object, const std::type_info& type) {
  const std::uint32_t slot = slots_.empty() ? 0 : slot_for(object, type);
  return slot != 0 ? std::optional(slot - 1) : std::nullopt;
}

bool SharedObjects::has_other_type_at(const void* object, const std::type_info& type) const {
  for (std::size_t at = first_slot_for(object); !slots_.empty(); ++at) {
    const std::uint32_t slot = slots_[at & (slots_.size() - 1)];
    if (slot == 0) break;
    if (objects_[slot - 1].address.get() == object && *objects_[slot - 1].type != type) return true;
  }
  return false;
}

bool VirtualBases::meet(const void* address, const std::type_info& type) {
  bases_.resize(used_);
  const bool known = std::any_of(bases_.begin(), bases_.end(), [&](const auto& base) {
    return base.first == address && *base.second == type;
  });
  if (!known) bases_.emplace_back(address, &type);
  used_ = bases_.size();
  return !known;
}

}  // namespace steplog::detail
