#pragma once

#include "steplog/base/bytes.hpp"
#include "steplog/image/image.hpp"

namespace steplog::detail {

/// Throws `Errc::invalid_argument` for an empty image.
Buffer encode_png(const Image& image);

}  // namespace steplog::detail
