#pragma once

#include <cstdint>
#include <utility>

#include "steplog/detail/archive/archives.hpp"

// A game describes its state with Cereal's `serialize` functions, as docs/api.md explains. These calls add to
// that.
namespace steplog {

/// Returns the hash that a log would hold for `state`. It is the same on every platform. Throws
/// `Errc::misuse` if the state points to a polymorphic type that was not registered with Cereal.
template <class State>
[[nodiscard]] std::uint64_t hash_state(const State& state) {
  return detail::Hasher::hash(state);
}

/// Marks a field that is saved and restored, but left out of the hash:
/// `ar(steplog::unhashed(CEREAL_NVP(camera)))`. The result refers to the field, so pass it straight to the
/// archive. Cereal's own archives see only the field.
template <class T>
detail::Unhashed<T> unhashed(T&& field) {
  return {std::forward<T>(field)};
}

}  // namespace steplog
