#include "cli/system/shell_words.hpp"

#include <algorithm>

#include "cli/system/common.hpp"
#include "os/file.hpp"

namespace steplog::cli {
namespace {

bool is_file(std::string_view name) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(from_utf8(name), ignored);
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : text) {
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) reject(fmt::format("the command {} has a quote that is not closed", text));
  return words;
}

}  // namespace

std::vector<std::string> split_command(std::string_view text) {
  std::vector<std::string> words = is_file(text) ? std::vector{std::string(text)} : split_words(text);
  if (words.empty()) reject("the game's command is empty");
  // A bare name would be looked for on the PATH only.
  if (words[0].find_first_of("/\\") == std::string::npos && is_file(words[0])) words[0].insert(0, "./");
  return words;
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_-+=.,/:@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return std::string(word);
  // What would be garbled on its way to the screen is written in octal, as bash, zsh and POSIX.1-2024 read
  // it.
  if (printable(word) != word) {
    std::string escaped = "$'";
    for (const char c : word)
      escaped += is_plain(c) ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    return escaped + '\'';
  }
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

std::string path_word(std::string_view path) {
  return shell_word(path.starts_with('-') ? fmt::format("./{}", path) : std::string(path));
}

}  // namespace steplog::cli
