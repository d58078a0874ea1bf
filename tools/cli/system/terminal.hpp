#pragma once

#include <cstdio>
#include <optional>

namespace steplog::cli {

bool is_terminal(std::FILE* stream);
/// How many columns the terminal on standard output has, if there is one.
std::optional<unsigned> terminal_columns();

}  // namespace steplog::cli
