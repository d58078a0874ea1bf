#pragma once

#include <cstdint>
#include <type_traits>

// How a game stops for the command's tracer. docs/protocol.md describes it.
namespace steplog::detail {

/// A game that stops executes `int3` with this in `rax`, and with the address of a TraceStop in `rdi`.
inline constexpr std::uint64_t trace_stop_mark = 0x31676f6c70657473;

/// What a stopped game tells its tracer. The tracer reads it from the game's memory.
struct TraceStop {
  enum class Kind : std::uint64_t {
    /// The Session has been made, and the game is about to set up its first state.
    set_up_begins,
    /// Step `index` is about to get its input.
    step_begins,
    /// The game has handed over the state before step `index`, and nothing has looked at it yet.
    work_ends,
    /// That state has been compared with the log.
    judged,
    /// The answer to `wants_places`.
    located,
  };
  struct Bytes {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
  };

  Kind kind = Kind::set_up_begins;
  std::uint64_t index = 0;

  // These are set from `judged` on.
  std::uint64_t hash = 0;
  /// Whether this state or an earlier one has differed from the log.
  std::uint64_t has_failed = 0;
  /// A 64-bit hash for the general path of each field that differed.
  Bytes differing_fields{};
  /// The tracer may set this at `judged`, and the game then stops at `located`.
  std::uint64_t wants_places = 0;

  // These are set at `located`: the saved state, and the address of each of its numbers or else 0.
  Bytes shape{};
  Bytes data{};
  Bytes addresses{};
};

// Released games store these bytes directly, so a member may only be added at the end.
static_assert(std::is_trivially_copyable_v<TraceStop> && sizeof(TraceStop) == 104);

}  // namespace steplog::detail
