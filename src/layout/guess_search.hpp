#pragma once

#include <functional>

#include "layout/state_comparer.hpp"

namespace steplog::detail {

/// Looks for other options of the map's guesses, under which a step matches, or has fewer fields that differ.
///
/// `attempt` compares the step under the options as they stand, and `first` is what it gave for the present
/// ones. `confirm` says whether the options also fit what has matched before. If better ones are found within
/// `max_tries`, they are kept and their Trial is returned. Otherwise nothing has changed.
std::optional<Trial> search_guesses(StateComparer& comparer, const Trial& first,
                                    const std::function<Trial()>& attempt,
                                    const std::function<bool()>& confirm, std::size_t max_tries);

}  // namespace steplog::detail
