#pragma once

#include "steplog/state/field.hpp"

namespace steplog::detail {

/// An input in one short line: of a large one, only what is not zero or the default.
std::string describe_input(const Field& input);

}  // namespace steplog::detail
