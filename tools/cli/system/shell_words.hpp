#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace steplog::cli {

/// The words of a `--game`: the one file, if `text` names one; else split at spaces, with single or double
/// quotes keeping a word together. No shell is involved. Throws `Errc::invalid_argument`.
std::vector<std::string> split_command(std::string_view text);

/// A word as a person would have to type it to a shell.
std::string shell_word(std::string_view word);
/// The same for a path, which must not read as an option.
std::string path_word(std::string_view path);

}  // namespace steplog::cli
