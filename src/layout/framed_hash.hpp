#pragma once

#include <array>

#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

/// Says that some numbers of a value, from `data` on, are at this offset in the bytes that are hashed.
struct HashedRange {
  const std::uint8_t* data;
  std::size_t hashed_offset;
};

/// Returns the hash that the game's own walk would give for a framed value, which has only hashed fields.
/// It leaves the hashed bytes in `scratch`, which the caller may keep from call to call. If there are
/// `ranges`, it adds one wherever numbers begin.
std::uint64_t framed_hash(const Field& root, Buffer& scratch, std::vector<HashedRange>* ranges = nullptr);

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
