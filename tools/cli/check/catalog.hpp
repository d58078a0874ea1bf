#pragma once

#include <span>

#include "cli/check/pinned_runner.hpp"

// The causes that `check` knows, and the conditions that bring each out.
namespace steplog::cli {

/// The order matters: if two causes show in the same fields, the earlier one may explain the later.
enum class CauseKind {
  uninitialized_memory,
  entropy,
  wall_clock,
  address_order,
  thread_order,
  locale,
  cpu_math,
  float_mode,
  draw_changes_state,
  process_state,
  unsaved_state,
  unknown,
};
inline constexpr std::size_t cause_kinds = 12;

std::string_view cause_name(CauseKind kind);
/// `game` is the header that the game writes, which tells its language.
std::string_view usual_fix(CauseKind kind, const Header& game);
bool uses_c_api(const Header& game);
/// Whether `a` would, by itself, make the experiment for `b` show a difference too.
bool has_side_effect(CauseKind a, CauseKind b);

/// Empty for a cause that is not found by varying fixed conditions. It may write helper files in `folder`.
std::vector<Conditions> variations(CauseKind kind, const Path& folder);

/// Makes a locale called "comma" in `folder`, for LOCPATH, whose decimal mark is a comma.
void write_comma_locale(const Path& folder);

}  // namespace steplog::cli
