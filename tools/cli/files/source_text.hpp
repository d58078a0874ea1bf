#pragma once

#include <string>
#include <vector>

#include "cli/system/common.hpp"

namespace steplog::cli {

/// Returns the lines `first` to `last` of a source file, counted from 1, as far as it has them. A file that
/// is missing, is no ordinary file or cannot be read has none.
std::vector<std::string> source_text(const std::string& file, std::uint64_t first, std::uint64_t last);

}  // namespace steplog::cli
