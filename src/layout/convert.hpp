#pragma once

#include "steplog/detail/value/tag.hpp"

namespace steplog::detail {

/// Writes the number at `from` as one of the type `to`, and returns true, if that type can hold it. Nothing
/// is cut or rounded, except that the double 9.8 becomes the float 9.8.
bool convert_number(const std::uint8_t* from, Tag from_tag, std::uint8_t* into, Tag to);

}  // namespace steplog::detail
