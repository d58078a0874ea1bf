#pragma once

#include "compare/layout_change.hpp"
#include "session/current_state.hpp"

namespace steplog::detail {

/// Loads the state with which a log starts in the middle of a game, though the game's layout may have changed
/// since. Fields are loaded by name, and new ones keep their defaults. If the fields were only renamed or
/// grouped otherwise, they are loaded in order instead.
///
/// Returns a sentence that says so, or nothing if the names were the same. Throws `Errc::layout_changed`,
/// `Errc::not_loadable`, `Errc::damaged` or `Errc::limit`.
std::optional<std::string> load_first_state(const Value& saved, CurrentState& state,
                                            const Declarations& declared, std::uint64_t max_snapshot_bytes);

}  // namespace steplog::detail
