#pragma once

#include "steplog/detail/session/erased.hpp"

namespace steplog::detail {

/// Loads a saved state into the game's object, by the names of its fields or else by their order. `into` must
/// be loadable. Throws `Errc::layout_changed`, `Errc::not_loadable`, `Errc::damaged` or `Errc::limit`.
void restore_state(const Value& from, const StateRef& into, std::uint64_t max_snapshot_bytes);

/// Loads the fields by their order alone, and returns whether they fit.
bool try_restoring_in_order(const Field& from, const StateRef& into, std::uint64_t max_snapshot_bytes);

}  // namespace steplog::detail
