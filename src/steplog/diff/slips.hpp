#pragma once

#include "steplog/log/reader.hpp"

namespace steplog::detail {

/// Something in B that is as it is in A, but moved in time.
struct Slip {
  /// "inputs", "state", "stage" or "field". The last two have a path.
  std::string_view what;
  std::string path;
  /// Positive when B is late.
  std::int64_t shift = 0;
  /// The steps of B over which it was seen to hold.
  std::uint64_t from = 0;
  std::uint64_t to = 0;
};

inline constexpr std::int64_t max_shift = 600;

/// Looks at the steps after `step` for slips in the inputs, the whole state, and `paths` and all that is
/// above them. Of a slip and those within it, only the widest is given. A field that repeats gets its least
/// shift.
std::vector<Slip> find_slips(LogReader& a, LogReader& b, std::uint64_t step,
                             const std::vector<std::string>& paths);

}  // namespace steplog::detail
