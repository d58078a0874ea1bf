#pragma once

#include "cli/json/value.hpp"

// Reports for a terminal. Text that came from a file is made printable on the way.
namespace steplog::cli {

/// Colors text, or does not.
struct Style {
  bool color = false;

  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const;
  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string dim(std::string_view text) const { return paint("2", text); }
};

/// One element of a report's `results`.
std::string result_text(const Json& result, Style style);
/// "3 recordings: 2 match, 1 diverged".
std::string tally_text(const Json& report);
/// A result's verdict, or for a file that was renewed, whether it has changed.
std::string_view label_of(const Json& result);
/// Whether a result's `fields` are those of a replay, and not merely those of its first cause.
bool has_own_fields(const Json& result);
/// Returns the fields of one of its findings, or none if they would add nothing to the result's own.
Json fields_to_show(const Json& finding, const Json& result);
/// Whether it has `recovered` values that give the log's hash, and what to call its recovered values.
bool has_confirmed_values(const Json& result);
std::string_view recovered_title(const Json& result);
/// The causes in `not_tried` that share a reason, as a list of names and that reason.
std::vector<std::pair<std::string, std::string>> untried_by_reason(const Json& result);
/// A member of a result's `process`, or `otherwise` if there is none.
Json process_part(const Json& result, const char* key, const Json& otherwise);
/// "game.cpp:12", or nothing if the frame has no line.
std::string place_of_frame(const Json& frame);
/// What a result is about: a recording, a pair of them, or a frame.
std::string subject_of(const Json& result);
/// What a passing result says, or a failing one's message.
std::string headline(const Json& result);

/// A string or a number of a report, as plain printable text.
std::string plain(const Json& value);

}  // namespace steplog::cli
