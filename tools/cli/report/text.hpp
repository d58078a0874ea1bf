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
