#pragma once

#include "cli/system/common.hpp"
#include "os/file.hpp"
#include "steplog/image.hpp"

namespace steplog::cli {

/// Throws `Errc::invalid_argument` for an empty image.
Buffer encode_png(const Image& image);
/// Throws with the file's name.
Image read_png(const Path& path);

}  // namespace steplog::cli
