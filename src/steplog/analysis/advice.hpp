#pragma once

#include "steplog/analysis/outcome.hpp"

// The next command worth running after each kind of failure. Empty after a match.
namespace steplog::detail {

std::string advice_after_replay(const Outcome& outcome, const Game& game, bool had_reference);
std::string advice_after_diff(const Outcome& outcome);

}  // namespace steplog::detail
