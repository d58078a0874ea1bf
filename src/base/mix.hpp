#pragma once

#include <cstdint>

namespace steplog::detail {

/// The finalizer of SplitMix64. Logs and packets depend on it, so it never changes.
constexpr std::uint64_t mix64(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

}  // namespace steplog::detail
