#include "archive/target_table.hpp"
#include "steplog/detail/archive/locator.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

std::atomic<std::uint64_t> announced_targets = 0;

}  // namespace

void announce_target(TargetType& type) {
  type.is_wanted = true;
  ++announced_targets;
  type.is_announced = true;
}

void Targets::Table::clear() {
  objects.clear();
  paths.clear();
  events.clear();
  std::fill(slots.begin(), slots.end(), 0);
  is_restoring = has_failed = false;
}

std::uint32_t& Targets::Table::slot_for(const void* address, TargetKey type) {
  const std::uint64_t mixed = reinterpret_cast<std::uintptr_t>(address) * std::uint64_t{0x9e3779b97f4a7c15U};
  for (auto at = static_cast<std::size_t>(mixed >> 32U);; ++at) {
    std::uint32_t& slot = slots[at & (slots.size() - 1)];
    if (slot == 0 || (objects[slot - 1].address == address && objects[slot - 1].type == type)) return slot;
  }
}

Targets::Table::Object* Targets::Table::find(const void* address, TargetKey type) {
  const std::uint32_t slot = slots.empty() ? 0 : slot_for(address, type);
  return slot != 0 ? &objects[slot - 1] : nullptr;
}

void Targets::Table::add(const Object& object) {
  objects.push_back(object);
  std::size_t first = objects.size() - 1;
  if (4 * objects.size() > slots.size()) {
    slots.assign(std::max<std::size_t>(64, 2 * slots.size()), 0);
    first = 0;
  }
  for (std::size_t i = first; i < objects.size(); ++i)
    slot_for(objects[i].address, objects[i].type) = static_cast<std::uint32_t>(i + 1);
}

// A recording cannot make a pointer point to an object of another type, since the type is part of the key.
const Targets::Table::Object* Targets::Table::target_of(const SavedPointer& pointer, TargetKey type) const {
  const Object* at_path = nullptr;
  for (auto [each, end] = by_path.equal_range(pointer.path); each != end; ++each) {
    if (each->second->type == type && (at_path == nullptr || each->second->identity == pointer.identity))
      at_path = each->second;
  }
  if (at_path != nullptr) return at_path;
  const auto found = by_identity.find(pointer.identity + type);
  return found != by_identity.end() && found->second->type == type ? found->second : nullptr;
}

void Targets::Table::restore_next(void* pointer, TargetKey type) {
  if (only_placeholders && load_bytes<const void*>(pointer) != placeholder()) return;
  if (only_placeholders) store_bytes<const void*>(pointer, nullptr);
  has_failed = has_failed || saved.empty();
  if (has_failed) return;
  const SavedPointer next = saved.front();
  saved = saved.subspan(1);
  if (next.identity == null_identity || next.identity == outside_identity) return;
  const Object* target = target_of(next, type);
  has_failed = target == nullptr;
  if (!has_failed) store_bytes(pointer, target->address);
}

Targets::Targets() = default;
Targets::Targets(Targets&& other) noexcept = default;
Targets& Targets::operator=(Targets&& other) noexcept = default;
Targets::~Targets() = default;

void Targets::locate() {
  if (root_.locate == nullptr)
    throw Error(Errc::misuse,
                "a steplog::ref can be part of a state, but not of an input, a capture, a key of a hash map, "
                "or a value whose key comes twice there");
  if (table_ == nullptr) table_ = std::make_unique<Table>();
  // The walk may meet the first pointer to a type only after some objects of that type.
  do {
    table_->clear();
    table_->announcements = announced_targets;
    table_->keeps_events = ranks_ != nullptr;
    Locator locator(*table_, with_paths_ || ranks_ != nullptr);
    root_.locate(root_.object, locator);
    locator.finish();
  } while (table_->announcements != announced_targets);
  if (ranks_ != nullptr) table_->renumber(*ranks_);
  is_located_ = true;
}

std::uint64_t Targets::identity_of(const void* pointer, TargetKey type) {
  if (!is_located_) locate();
  const Table::Object* object = table_->find(pointer, type);
  if (object == nullptr) return outside_identity;
  table_->last_found = static_cast<std::size_t>(object - table_->objects.data());
  return object->identity;
}

std::string Targets::path_of_last() { return std::exchange(table_->paths[table_->last_found], {}); }

const void* Targets::placeholder() {
  static const std::max_align_t nothing{};
  return &nothing;
}

bool Targets::restore(std::span<const SavedPointer> saved, bool only_placeholders) {
  locate();
  table_->by_identity.clear();
  table_->by_path.clear();
  for (std::size_t i = 0; i < table_->paths.size(); ++i)
    table_->by_path.emplace(table_->paths[i], &table_->objects[i]);
  for (const Table::Object& object : table_->objects)
    table_->by_identity[object.identity + object.type] = &object;
  table_->is_restoring = true;
  table_->only_placeholders = only_placeholders;
  table_->saved = saved;
  Locator locator(*table_, false);
  root_.locate(root_.object, locator);
  locator.finish();
  return !table_->has_failed && table_->saved.empty();
}

}  // namespace steplog::detail
