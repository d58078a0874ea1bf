#pragma once

#include <span>

#include "cli/check/pinned_runner.hpp"

// The causes that `check` and `why` know, and the conditions that bring each out.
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
  environment,
  files,
  draw_changes_state,
  process_state,
  unsaved_state,
  unknown,
  // The rest are not found by varying the conditions of a pinned run.
  outside_state,
  changed_between_steps,
  input_changed,
  build,
};
inline constexpr std::size_t cause_kinds = 18;

/// Returns the causes up to `last`, which is at most `unknown`.
std::vector<CauseKind> experiment_kinds(CauseKind last = CauseKind::unknown);

std::string_view cause_name(CauseKind kind);
/// `game` is the header that the game writes, which tells its language.
std::string_view usual_fix(CauseKind kind, const Header& game);
bool uses_c_api(const Header& game);
/// Whether `a` would, by itself, make the experiment for `b` show a difference too.
bool has_side_effect(CauseKind a, CauseKind b);

/// Empty for a cause that is not found by varying fixed conditions. Some are the player's, as far as
/// `recording` knows those. It may write helper files in `folder`.
std::vector<Conditions> variations(CauseKind kind, const Header& recording, const Path& folder);
/// Returns the conditions of a fresh game that loads the state before `step`, and stops before `end`.
Conditions restored_at(std::uint64_t step, std::uint64_t end);
/// Returns the conditions that have this `name`. Throws `Errc::invalid_argument` if there are none.
Conditions conditions_named(const std::string& name, const Header& recording, const Path& folder);

/// The name of the conditions in which nothing is varied.
inline constexpr const char* pinned_name = "pinned";

/// Makes a locale called "comma" in `folder`, for LOCPATH, whose decimal mark is a comma.
void write_comma_locale(const Path& folder);

}  // namespace steplog::cli
