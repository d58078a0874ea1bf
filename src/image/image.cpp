#include "steplog/image.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "steplog/error.hpp"

namespace steplog {
namespace {

std::uint8_t mix(unsigned below, unsigned above, unsigned alpha) {
  return static_cast<std::uint8_t>((below * (255 - alpha) + above * alpha + 127) / 255);
}

}  // namespace

Image::Image(int width, int height) : width_(width), height_(height) {
  if (width < 0 || height < 0 || width > max_side || height > max_side) {
    throw Error(Errc::invalid_argument,
                detail::cat("an image of ", width, 'x', height, ": each side must be from 0 to ", max_side));
  }
  pixels_.resize(static_cast<std::size_t>(width) * static_cast<std::size_t>(height));
}

std::size_t Image::index_of(int x, int y) const {
  if (x < 0 || y < 0 || x >= width_ || y >= height_) {
    throw Error(Errc::invalid_argument,
                detail::cat("pixel ", x, ',', y, " is outside an image of ", width_, 'x', height_));
  }
  return static_cast<std::size_t>(y) * static_cast<std::size_t>(width_) + static_cast<std::size_t>(x);
}

void Image::set_pixels(std::span<const std::uint8_t> bytes, PixelOrder order, RowOrder rows,
                       std::size_t row_bytes) {
  if (pixels_.empty()) return;
  const auto width = static_cast<std::size_t>(width_);
  const auto height = static_cast<std::size_t>(height_);
  if (row_bytes == 0) row_bytes = 4 * width;
  if (row_bytes < 4 * width || bytes.size() < 4 * width ||
      (bytes.size() - 4 * width) / row_bytes < height - 1) {
    throw Error(Errc::invalid_argument, detail::cat(bytes.size(), " bytes in rows of ", row_bytes,
                                                    " are too few for an image of ", width, 'x', height));
  }
  const std::size_t red = order == PixelOrder::rgba ? 0 : 2;
  for (std::size_t y = 0; y < height; ++y) {
    const std::uint8_t* from = &bytes[(rows == RowOrder::top_first ? y : height - 1 - y) * row_bytes];
    // A frame buffer's alpha is whatever blending left there, and no player sees it.
    for (std::size_t x = 0; x < width; ++x, from += 4)
      pixels_[y * width + x] = {from[red], from[1], from[2 - red]};
  }
}

void Image::clear(Color color) { std::fill(pixels_.begin(), pixels_.end(), color); }

void Image::fill_row(std::int64_t y, std::int64_t first_x, std::int64_t end_x, Color color) {
  for (std::int64_t x = std::max<std::int64_t>(first_x, 0); x < std::min<std::int64_t>(end_x, width_); ++x) {
    Color& pixel = pixels_[static_cast<std::size_t>(y * width_ + x)];
    pixel = color.a == 255 ? color
                           : Color{mix(pixel.r, color.r, color.a), mix(pixel.g, color.g, color.a),
                                   mix(pixel.b, color.b, color.a), mix(pixel.a, 255, color.a)};
  }
}

void Image::fill_rect(int x, int y, int width, int height, Color color) {
  const std::int64_t end_y = std::min<std::int64_t>(std::int64_t{y} + height, height_);
  for (std::int64_t row = std::max(y, 0); row < end_y; ++row)
    fill_row(row, x, std::int64_t{x} + width, color);
}

void Image::draw_image(int x, int y, int width, int height, const Image& picture) {
  const std::int64_t end_x = std::min<std::int64_t>(std::int64_t{x} + width, width_);
  const std::int64_t end_y =
      picture.pixels_.empty() ? 0 : std::min<std::int64_t>(std::int64_t{y} + height, height_);
  for (std::int64_t row = std::max(y, 0); row < end_y; ++row) {
    const std::int64_t first = (row - y) * picture.height_ / height * picture.width_;
    for (std::int64_t column = std::max(x, 0); column < end_x; ++column) {
      fill_row(row, column, column + 1,
               picture.pixels_[static_cast<std::size_t>(first + (column - x) * picture.width_ / width)]);
    }
  }
}

void Image::fill_circle(int x, int y, int radius, Color color) {
  const std::int64_t r = radius;
  for (std::int64_t row = std::max<std::int64_t>(y - r, 0); row <= y + r && row < height_; ++row) {
    // The added r rounds off the four single pixels that would stick out.
    const auto half =
        static_cast<std::int64_t>(std::sqrt(static_cast<double>(r * r + r - (row - y) * (row - y))));
    fill_row(row, x - half, x + half + 1, color);
  }
}

}  // namespace steplog
