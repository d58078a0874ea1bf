#pragma once

#include "steplog/analysis/outcome.hpp"

// The next command worth running after each kind of failure. Empty after a match.
namespace steplog::detail {

std::string advice_after_replay(const Outcome& outcome, const Game& game,
                                const std::optional<Game>& reference = std::nullopt);
std::string advice_after_diff(const Outcome& outcome);

}  // namespace steplog::detail
