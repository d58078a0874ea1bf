#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/verdict.hpp"
#include "compare/layout_change.hpp"
#include "steplog/detail/base/bytes.hpp"
#include "value/field_path.hpp"

namespace steplog::detail {

using Pairs = std::map<std::string, std::string>;

/// What kind of difference it is. The numbers are part of the protocol.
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
  FieldPath path;
  Value expected;
  Value actual;
};

/// A saved but unhashed field that differed before the hashes did.
struct EarlyDifference {
  std::optional<std::uint64_t> step;  ///< Nothing if it differed from the start.
  Difference difference;
};

/// Something that weakens a verdict without changing it.
struct Warning {
  /// Only the kinds that some code has to tell apart are listed.
  enum class Kind { other, skipped_steps, new_hash, loaded_by_name };

  std::string text;
  Kind kind = Kind::other;
};

inline constexpr std::string_view constant_hash_warning =
    "the hash never changes in this recording, so the game's state may not be covered by it";

/// The protocol carries only the text of a warning, so these beginnings are part of the protocol.
inline constexpr std::string_view skipped_steps_prefix = "seeking skipped ";
inline constexpr std::string_view loaded_by_name_prefix = "the first state was loaded by name";

inline Warning skipped_steps_warning(std::uint64_t steps) {
  return {cat(skipped_steps_prefix, counted(steps, "step"), " unchecked"), Warning::Kind::skipped_steps};
}

/// This beginning is part of the protocol too.
inline constexpr std::string_view new_hash_prefix = "steplog 1 made this log, ";

inline Warning new_hash_warning(std::string_view types) {
  return {cat(new_hash_prefix, "and did not hash ", types,
              " as the game's own Cereal code says; so the hashes may differ though the game is the same. If "
              "it is, "
              "renew the log with steplog rerecord"),
          Warning::Kind::new_hash};
}

inline std::string unchecked_tail_warning(std::uint64_t steps) {
  return cat("the last ", counted(steps, "step"), " had no hash to compare, and went unchecked");
}

inline std::string uncomparable_tail_message(std::uint64_t steps) {
  return cat("the last ", counted(steps, "step"),
             " cannot be judged: for them the log has only a hash, which the "
             "shared fields cannot reproduce");
}

inline std::string wrong_rename_message(std::string_view from, std::string_view to) {
  return cat("--rename says that ", printable(from), " is now ", printable(to),
             ", but there is no such field");
}

inline std::string left_step_again_message(std::string_view log, std::uint64_t step) {
  return cat(log, ": step ", step, " never finished when recorded, and the game quit inside it again");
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
  /// Fields that one side lacks, or has with another type, with their values at `step`.
  std::vector<Difference> layout;
  /// All changes of layout that were found, also where there are no values to show.
  std::vector<LayoutChange> layout_changes;
  /// This is present if the verdict is by the fields that both sides have.
  std::optional<Coverage> coverage;
  /// In a game with stages, those that hold the fields.
  std::vector<std::string> stages;
  std::vector<Warning> warnings;

  /// Whether the layout has changed in a way that changes the hash, which a rename does not.
  [[nodiscard]] bool has_other_layout() const {
    const auto changes_hash = [](const LayoutChange& change) {
      return change.kind != LayoutChange::Kind::renamed && !change.is_of_input;
    };
    return layout_changes.empty() ? !layout.empty()
                                  : std::any_of(layout_changes.begin(), layout_changes.end(), changes_hash);
  }
  [[nodiscard]] bool warns_of(Warning::Kind kind) const {
    return std::any_of(warnings.begin(), warnings.end(),
                       [kind](const Warning& each) { return each.kind == kind; });
  }
  void warn(std::string text) { warnings.push_back({std::move(text)}); }
};

inline bool is_state_mismatch(const Finding& finding) {
  return (finding.verdict == Verdict::diverged || finding.verdict == Verdict::start_differs) &&
         finding.actual_hash;
}

/// Whether the state differs from the log's, and the log has no values to say how.
inline bool lacks_values(const Finding& finding) {
  return is_state_mismatch(finding) &&
         std::all_of(finding.fields.begin(), finding.fields.end(),
                     [](const Difference& field) { return field.change == Change::fingerprint; });
}

}  // namespace steplog::detail
