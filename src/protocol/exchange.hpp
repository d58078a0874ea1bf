#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "os/file.hpp"

// The files through which the command and a game talk. docs/protocol.md describes them.
namespace steplog::detail {

/// This variable tells a game the folder of its Exchange.
inline constexpr const char* request_variable = "STEPLOG_REQUEST";

/// This variable asks a game in Python or Lua for the lines of one step.
inline constexpr const char* script_trace_variable = "STEPLOG_SCRIPT_TRACE";

/// How far a game has come. It lives in a mapped file, so a crash cannot lose it.
struct Progress {
  enum class Phase : std::uint64_t { unclaimed, claimed, between_steps, in_step, finished };

  Phase phase = Phase::unclaimed;
  /// The step that is running, or comes next.
  std::uint64_t step = 0;
  std::uint64_t steps_checked = 0;
  std::uint64_t hashes_checked = 0;
  /// Goes up whenever the game gets anywhere.
  std::uint64_t beats = 0;
  /// With stages: how many have begun, from `step` on.
  std::uint64_t steps_in_flight = 0;
};

// Released games store these bytes directly, so a member may only be added at the end.
static_assert(std::is_trivially_copyable_v<Progress> && sizeof(Progress) == 48);
static_assert(offsetof(Progress, phase) == 0 && offsetof(Progress, step) == 8 &&
              offsetof(Progress, steps_checked) == 16 && offsetof(Progress, hashes_checked) == 24 &&
              offsetof(Progress, beats) == 32 && offsetof(Progress, steps_in_flight) == 40);

/// The files of one run.
struct Exchange {
  Path folder;

  [[nodiscard]] Path request_path() const { return folder / "request"; }
  [[nodiscard]] Path reply_path() const { return folder / "result"; }
  [[nodiscard]] Path progress_path() const { return folder / "progress"; }
  /// A second process that finds the request taken creates this file.
  [[nodiscard]] Path restarted_path() const { return folder / "restarted"; }
  [[nodiscard]] Path debugger_script_path() const { return folder / "stop.gdb"; }
};

}  // namespace steplog::detail
