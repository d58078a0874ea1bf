#pragma once

#include "cli/check/catalog.hpp"
#include "cli/check/pinned_runner.hpp"

// The conditions that bring each cause out.
namespace steplog::cli {

/// Empty for a cause that is not found by varying fixed conditions. Some are the player's, as far as
/// `recording` knows those. It may write helper files in `folder`.
std::vector<Conditions> variations(CauseKind kind, const Header& recording, const Path& folder);
/// Returns one variation of each of `kinds`, for a single pass through a log. Each `round` has others, and
/// the first has the player's own.
Conditions all_at_once(std::span<const CauseKind> kinds, std::size_t round, const Header& recording,
                       const Path& folder);
/// Returns the conditions of a fresh game that loads the state before `step`, and stops before `end`.
Conditions restored_at(std::uint64_t step, std::uint64_t end);
/// Returns the conditions that have this `name`. Throws `Errc::invalid_argument` if there are none.
Conditions conditions_named(const std::string& name, const Header& recording, const Path& folder);

/// The name of the conditions in which nothing is varied.
inline constexpr const char* pinned_name = "pinned";

/// Makes a locale called "comma" in `folder`, for LOCPATH, whose decimal mark is a comma.
void write_comma_locale(const Path& folder);

}  // namespace steplog::cli
