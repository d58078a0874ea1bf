#include "cli/game/command_line.hpp"

#include "cli/system/shell_words.hpp"

namespace steplog::cli {

std::string declaration_options(const Declarations& declared) {
  std::string options;
  for (const auto& [from, to] : declared.renamed) options += " --rename " + shell_word(cat(from, '=', to));
  for (const std::string& path : declared.removed) options += " --removed " + shell_word(path);
  return options;
}

std::string command_line(std::string_view verb, const Game& game, std::string_view recording) {
  const bool has_own_timeout = game.timeout_seconds != Game().timeout_seconds;
  std::string options = has_own_timeout ? " --timeout " + shortest(game.timeout_seconds) : "";
  if (!game.debug_files.empty()) options += " --debug-files " + path_word(game.debug_files);
  const bool judges = verb == "verify" || verb == "debug" || verb == "why";
  if (judges && game.layout.common_fields) options += " --common-fields";
  if (judges || verb == "rerecord") options += declaration_options(game.layout.declared);
  return fmt::format("steplog {} --game {}{} {}", verb, path_word(game.command), options,
                     path_word(recording));
}

std::string command_line(std::string_view verb, std::string_view recording) {
  return fmt::format("steplog {} {}", verb, path_word(recording));
}

}  // namespace steplog::cli
