#pragma once

#include "steplog/analysis/json_value.hpp"
#include "steplog/log/header.hpp"

namespace steplog::detail {

/// `{"expected": {...}, "actual": {...}, "differences": [{"key", "expected", "actual", "hint"}]}`.
/// The game's version, seed and content count as parts of a build.
Json builds_json(const Header& expected, const Header& actual);

}  // namespace steplog::detail
