#include "cli/frames/png.hpp"

#include <png.h>

#include "steplog/detail/base/limits.hpp"

namespace steplog::cli {

Buffer encode_png(const Image& image) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = static_cast<png_uint_32>(image.width());
  png.height = static_cast<png_uint_32>(image.height());
  png.format = PNG_FORMAT_RGBA;
  Buffer bytes;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  if (png_image_write_to_memory(&png, bytes.extend(size), &size, 0, image.pixels().data(), 0, nullptr) == 0) {
    reject(fmt::format("cannot make a PNG: {}", png.message));
  }
  bytes.truncate(size);
  return bytes;
}

Image read_png(const Path& path) {
  const Buffer bytes = read_file(path, 1024 * mebibyte);
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, void (*)(png_image*)> cleanup(&png, png_image_free);
  const bool has_head = png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) != 0;
  if (has_head && png.width <= Image::max_side && png.height <= Image::max_side) {
    Image image(static_cast<int>(png.width), static_cast<int>(png.height));
    png.format = PNG_FORMAT_RGBA;
    if (png_image_finish_read(&png, nullptr, image.pixels().data(), 0, nullptr) != 0) return image;
  }
  throw Error(Errc::damaged, fmt::format("{}: not a usable PNG: {}", to_utf8(path),
                                         png.message[0] == 0 ? "it is too large" : png.message));
}

}  // namespace steplog::cli
