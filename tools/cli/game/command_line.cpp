#include "cli/game/command_line.hpp"

#include "cli/system/shell_words.hpp"

namespace steplog::cli {

std::string command_line(std::string_view verb, const Game& game, std::string_view recording) {
  return fmt::format("steplog {} --game {} {}", verb, shell_word(game.command), shell_word(recording));
}

std::string command_line(std::string_view verb, std::string_view recording) {
  return fmt::format("steplog {} {}", verb, shell_word(recording));
}

}  // namespace steplog::cli
