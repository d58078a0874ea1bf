#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "steplog/base/bytes.hpp"
#include "steplog/base/text.hpp"
#include "steplog/base/verdict.hpp"

namespace steplog::detail {

using Pairs = std::map<std::string, std::string>;

/// These numbers travel between versions, in a game's result.
enum class Change : std::uint8_t {
  value,
  fingerprint,  ///< Something under the path differs; the values are not known.
  size,
  inserted,  ///< An element that only the actual side has.
  removed,
  capture,  ///< The path is the name of a capture that is missing or out of order.
  type,     ///< The rest are changes of layout.
  field_added,
  field_removed,
};

/// One way in which two values differ. A side that is absent or unknown is empty.
struct Difference {
  Change change = Change::value;
  std::string path;
  Value expected;
  Value actual;
};

/// A saved but unhashed field that differed before the hashes did.
struct EarlyDifference {
  std::optional<std::uint64_t> step;  ///< Nothing if it differed from the start.
  Difference difference;
};

inline constexpr std::string_view constant_hash_warning =
    "the hash never changes in this recording, so the game's state may not be covered by it";

inline constexpr std::string_view skipped_steps_warning = "seeking skipped ";

inline std::string unchecked_tail_warning(std::uint64_t steps) {
  return cat("the last ", counted(steps, "step"), " had no hash to compare, and went unchecked");
}

/// What came of comparing a log with a run, or with another log.
struct Finding {
  Verdict verdict = Verdict::match;
  std::string message;
  std::uint64_t steps_checked = 0;
  std::uint64_t hashes_checked = 0;
  /// The first step that was seen not to match.
  std::optional<std::uint64_t> step;
  /// Where not every step has a hash: the first that may be at fault.
  std::optional<std::uint64_t> earliest_step;
  std::optional<std::uint64_t> expected_hash;
  std::optional<std::uint64_t> actual_hash;
  std::vector<Difference> fields;
  std::uint64_t unlisted_fields = 0;
  std::vector<EarlyDifference> unhashed;
  /// Fields that one side lacks, or has with another type.
  std::vector<Difference> layout;
  /// In a game with stages, those that hold the fields.
  std::vector<std::string> stages;
  std::vector<std::string> warnings;
};

}  // namespace steplog::detail
