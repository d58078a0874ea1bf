#pragma once

#include <steplog/steplog.hpp>

namespace bench {

/// Refers to `memory` through a walk that is compiled with -O0. Nothing else has this type of element, so the
/// linker cannot take an optimized copy of the walk.
steplog::detail::StateRef unoptimized_state(const std::vector<signed char>& memory);

}  // namespace bench
