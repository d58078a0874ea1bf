#pragma once

#include <cstddef>
#include <cstdint>

// Recordings come from strangers, so every length in one meets a bound here before memory is spent on it.
namespace steplog::detail {

inline constexpr std::uint64_t kibibyte = 1024;
inline constexpr std::uint64_t mebibyte = 1024 * kibibyte;

/// One step's input, or one captured value.
inline constexpr std::uint64_t max_input_bytes = 16 * mebibyte;
/// One saved state, unless the caller raises it.
inline constexpr std::uint64_t default_max_snapshot_bytes = 1024 * mebibyte;
/// How far that can be raised: a record's length has 32 bits.
inline constexpr std::uint64_t ceiling_snapshot_bytes = 3584 * mebibyte;
/// Everything that one step notes besides its saved state.
inline constexpr std::uint64_t max_step_note_bytes = 64 * mebibyte;
inline constexpr std::size_t max_step_notes = 65536;
inline constexpr std::uint64_t max_header_bytes = mebibyte;
inline constexpr std::size_t max_nesting = 256;
/// The name of a field. A longer one is cut.
inline constexpr std::size_t max_field_name_bytes = 0xffff;
/// Fields and list forms that the description of one value may hold.
inline constexpr std::size_t max_shape_nodes = std::size_t{1} << 20U;
inline constexpr std::size_t max_paths = 4096;
inline constexpr std::size_t max_path_bytes = 1024;
/// Steps whose input is logged and whose hash is not yet.
inline constexpr std::size_t max_leading_inputs = 4096;

/// Throws `Errc::limit` for a game's value that nests deeper than `max_nesting`.
[[noreturn]] void throw_nests_too_deeply();

}  // namespace steplog::detail
