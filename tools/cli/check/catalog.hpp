#pragma once

#include <vector>

#include "cli/system/common.hpp"
#include "log/language.hpp"

// The causes that `check` and `why` know, with their names and their usual fixes.
namespace steplog::cli {

/// The order matters: if two causes show in the same fields, the earlier one may explain the later.
enum class CauseKind {
  uninitialized_memory,
  entropy,
  wall_clock,
  hash_order,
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
  invalid_memory,
};
inline constexpr std::size_t cause_kinds = 20;

/// Returns the causes up to `last`, which is at most `unknown`.
std::vector<CauseKind> experiment_kinds(CauseKind last = CauseKind::unknown);

std::string_view cause_name(CauseKind kind);
/// `game` is the header that the game writes, which tells its language.
std::string_view usual_fix(CauseKind kind, const Header& game);
/// Whether a report on a game in that language should speak of the cause if nothing has shown it.
bool can_have(CauseKind kind, const Header& game);
/// Whether `a` would, by itself, make the experiment for `b` show a difference too.
bool has_side_effect(CauseKind a, CauseKind b, bool is_script);

}  // namespace steplog::cli
