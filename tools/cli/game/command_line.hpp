#pragma once

#include "cli/game/game.hpp"

namespace steplog::cli {

/// Returns "steplog VERB --game GAME FILE", quoted for a shell, for a message that suggests it.
std::string command_line(std::string_view verb, const Game& game, std::string_view recording);
std::string command_line(std::string_view verb, std::string_view recording);
/// Returns the options that make these declarations, each after a space.
std::string declaration_options(const Declarations& declared);

}  // namespace steplog::cli
