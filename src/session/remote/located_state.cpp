#include "session/remote/located_state.hpp"

#include <algorithm>

#include "session/current_state.hpp"
#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

Value encode_with_addresses(const StateRef& state, std::vector<const void*>& addresses) {
  Value value;
  Encoder encoder;
  encoder.note_addresses(addresses);
  try {
    state.functions->encode(state.object, encoder, value, Encoder::Fields::all);
  } catch (const CannotSaveNow&) {
    state.functions->encode(state.object, encoder, value, Encoder::Fields::hashed);
  }
  return value;
}

}  // namespace

LocatedState::LocatedState(const StateRef& state) : tree_(encode_with_addresses(state, addresses_)) {}

std::optional<Field> LocatedState::number_at(const FieldPath& path) const {
  const std::optional<Field> found = field_at(root(), path);
  if (!found || !is_scalar(through_choices(*found).tag())) return std::nullopt;
  return through_choices(*found);
}

const void* LocatedState::address_of(const FieldPath& path) const {
  const std::optional<Field> number = number_at(path);
  return number ? addresses_.at(numbers_before(root(), *number)) : nullptr;
}

std::optional<FieldPath> LocatedState::path_of(const void* address) const {
  if (std::count(addresses_.begin(), addresses_.end(), address) != 1) return std::nullopt;
  const auto index = std::find(addresses_.begin(), addresses_.end(), address) - addresses_.begin();
  return path_to(root(), nth_number(root(), static_cast<std::size_t>(index)).value());
}

}  // namespace steplog::detail
