#pragma once

#include "cli/game/command_line.hpp"
#include "cli/report/outcome.hpp"

// What a report suggests doing next.
namespace steplog::cli {

/// Returns the option that has `debug` watch the first of `fields` that it can, or nothing.
std::string field_option(std::span<const Difference> fields);

// These return the next command worth running, or nothing after a match.
/// `verb` names the command that was run.
std::string advice_after_replay(std::string_view verb, const Outcome& outcome, const Game& game,
                                const std::optional<Game>& reference = std::nullopt);
/// For a failure of which `why` has found no cause, or has nothing more to say.
std::string advice_after_why(const Outcome& outcome, const Game& game, const std::optional<Game>& reference);
/// For a game in Python or Lua, in which `debug` would stop only inside the interpreter.
std::string advice_for_script(const Outcome& outcome, const Game& game, std::optional<std::uint64_t> step);
/// `at_fault` is the log to look into if the trouble is with a file.
std::string advice_after_diff(const Outcome& outcome, std::string_view at_fault);

}  // namespace steplog::cli
