#include "steplog/report/png.hpp"

#include <png.h>

#include "steplog/base/error.hpp"
#include "steplog/base/text.hpp"

namespace steplog::detail {

Buffer encode_png(const Image& image) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = static_cast<png_uint_32>(image.width());
  png.height = static_cast<png_uint_32>(image.height());
  png.format = PNG_FORMAT_RGBA;
  Buffer bytes;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  if (png_image_write_to_memory(&png, bytes.extend(size), &size, 0, image.pixels().data(), 0, nullptr) == 0) {
    throw Error(Errc::invalid_argument, cat("cannot make a PNG: ", png.message));
  }
  bytes.truncate(size);
  return bytes;
}

}  // namespace steplog::detail
