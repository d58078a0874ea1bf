#pragma once

#include <span>

#include "cli/json/value.hpp"
#include "cli/report/blamed_line.hpp"

// The lines that a report blames: into its JSON, and out of that again for the text and the page.
namespace steplog::cli {

/// How many lines of source the JSON has on each side of a blamed one.
inline constexpr std::uint64_t source_reach = 3;

/// Gives the first three, with the source around each as far as its file can be read.
Json lines_json(std::span<const BlamedLine> lines);
Json stack_json(std::span<const SourceLine> stack);

/// Returns those of a result's `lines` that none of its findings has.
Json lines_of_no_cause(const Json& result);
/// "rules.cpp:56, in Dig::tick", for a line or a frame.
std::string short_place(const Json& frame);
/// Returns a line's evidence, unless its label or the `proof` of its cause has said that already.
std::string evidence_to_show(const Json& line, const std::string& proof);

/// Returns the command that stops at the first of some lines that has one, or nothing.
std::string first_debug_command(const Json& lines);

struct SourceRow {
  std::uint64_t number;
  /// It is safe for a terminal, and lacks the indent that all the rows have.
  std::string text;
  bool is_blamed;
};
/// Returns the source of a line, and of up to `reach` lines on each side.
std::vector<SourceRow> source_around(const Json& line, std::uint64_t reach);

}  // namespace steplog::cli
