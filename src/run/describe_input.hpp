#pragma once

#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

/// Returns an input as one short line. For a large input it shows only the fields that are not zero or the
/// default.
std::string describe_input(const Field& input);

}  // namespace steplog::detail
