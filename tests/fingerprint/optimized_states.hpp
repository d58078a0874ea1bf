#pragma once

#include <functional>
#include <steplog/steplog.hpp>

namespace steplog::test {

/// Calls `check` with one state after each of several random changes. The state's walk is compiled with
/// optimization, as a game's is and the rest of the tests are not.
void with_optimized_states(Random& random, const std::function<void(const detail::StateRef&)>& check);

}  // namespace steplog::test
