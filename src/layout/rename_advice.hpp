#pragma once

#include "layout/state_comparer.hpp"

namespace steplog::detail {

/// Warns of each field that may have been renamed with no declaration, and of each declared rename that fits
/// nothing. Makes `finding` an error if the game lacks the new path of one.
void advise_on_renames(StateComparer& comparer, Finding& finding);

}  // namespace steplog::detail
