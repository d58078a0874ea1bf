#pragma once

#include "cli/system/common.hpp"
#include "log/reader.hpp"
#include "value/field_path.hpp"

namespace steplog::cli {

/// Something in B that is as it is in A, but moved in time.
struct Slip {
  enum class Subject { inputs, state, stage, field };

  Subject what = Subject::field;
  /// Only a stage or a field has one.
  FieldPath path;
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
                             const std::vector<FieldPath>& paths);

}  // namespace steplog::cli
