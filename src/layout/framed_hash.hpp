#pragma once

#include <array>

#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

/// Returns the hash that the game's own walk would give for a framed value, which has only hashed fields.
/// `scratch` is memory that the caller may keep from call to call.
std::uint64_t framed_hash(const Field& root, Buffer& scratch);

/// Calls `visit(first, count)` for each run of a list or a map, whose elements have one form. That must
/// return the end of the run's data. Returns the end of the list's.
template <class Visit>
const std::uint8_t* for_each_run(const Field& list, const Visit& visit) {
  const std::uint8_t* at = list.data() + sizeof(std::uint32_t);
  for (std::size_t left = list.size(); left > 0;) {
    const auto [count, form] = load_bytes<std::array<std::uint32_t, 2>>(at);
    at = visit(Field(list.node().children[form], at + 2 * sizeof(std::uint32_t)), std::size_t{count});
    left -= count;
  }
  return at;
}

}  // namespace steplog::detail
