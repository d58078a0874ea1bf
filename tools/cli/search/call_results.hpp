#pragma once

#include "cli/search/trials.hpp"

// Changes to what calls return. In both, `slice` is that of the differing fields.
namespace steplog::cli {

/// Tries the calls that one statement makes to one function in the opposite order, as another compiler may
/// make them. It does so by giving each the result of another, which is the same for draws from a generator.
std::optional<Hit> search_call_orders(Trials& trials, const std::vector<Lanes>& slice);

/// Tries each result of the system's math library with its last bit one higher or lower.
std::optional<Hit> search_math_results(Trials& trials, const std::vector<Lanes>& slice);

}  // namespace steplog::cli
