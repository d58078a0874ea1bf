#pragma once

#include <string>
#include <vector>

#include "cli/symbols/source_lines.hpp"

namespace steplog::cli {

/// A line of the game's source that has a part in a failure.
struct BlamedLine {
  /// Its part, in the words that go before it in a report: "read at", "set at".
  std::string label;
  /// The line itself, and then those of the calls around it. It is never empty.
  std::vector<SourceLine> stack;
  /// What was seen there. The line is its subject, as in "reads menu_open, which is outside the state".
  std::string evidence;
  /// Whether a change there gave the log's hash, or an experiment that repeats has led there.
  bool is_confirmed = false;
  /// When it ran, which tells `debug` where to begin looking for it.
  enum class When { in_step, between_steps, earlier, never };
  When when = When::in_step;
  /// The command that stops there, unless it is a line that never runs.
  std::string debug{};
};

/// Appends a line, unless it has no stack or the list has that line already.
void add_line(std::vector<BlamedLine>& lines, BlamedLine line);

}  // namespace steplog::cli
