#pragma once

#include "cli/json/value.hpp"
#include "compare/finding.hpp"

namespace steplog::cli {

/// One element of `fields`: the path, the values that are known, and a `summary` for a person.
Json difference_json(const Difference& difference);

/// How many representable values lie from one float to the other. Nothing if either is a NaN.
std::optional<std::uint64_t> ulp_distance(const Field& a, const Field& b);

}  // namespace steplog::cli
