#pragma once

#include "cli/json/value.hpp"
#include "log/header.hpp"

namespace steplog::cli {

/// `{"expected": {...}, "actual": {...}, "differences": [{"key", "expected", "actual", "hint"}]}`.
/// The game's version, seed and content count as parts of a build.
Json builds_json(const Header& expected, const Header& actual);

}  // namespace steplog::cli
