#include "cli/game/command_line.hpp"

#include "cli/system/shell_words.hpp"

namespace steplog::cli {

std::string command_line(std::string_view verb, const Game& game, std::string_view recording) {
  const bool has_own_timeout = game.timeout_seconds != Game().timeout_seconds;
  return fmt::format("steplog {} --game {}{} {}", verb, path_word(game.command),
                     has_own_timeout ? " --timeout " + shortest(game.timeout_seconds) : "",
                     path_word(recording));
}

std::string command_line(std::string_view verb, std::string_view recording) {
  return fmt::format("steplog {} {}", verb, path_word(recording));
}

}  // namespace steplog::cli
