#pragma once

#include "steplog/base/file.hpp"
#include "steplog/image/image.hpp"

namespace steplog::detail {

/// Throws `Errc::invalid_argument` for an empty image.
Buffer encode_png(const Image& image);
/// Throws with the file's name.
Image read_png(const Path& path);

}  // namespace steplog::detail
