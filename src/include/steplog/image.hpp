#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace steplog {

/// One pixel. Its four bytes lie in this order in memory. Alpha is not premultiplied.
struct Color {
  std::uint8_t r = 0;
  std::uint8_t g = 0;
  std::uint8_t b = 0;
  std::uint8_t a = 255;

  friend bool operator==(const Color&, const Color&) = default;
};

/// The order of the four bytes of a pixel that is given to `Image::set_pixels`.
enum class PixelOrder { rgba, bgra };
/// The order of the rows that are given to `Image::set_pixels`. OpenGL gives the bottom row first.
enum class RowOrder { top_first, bottom_first };

/// How a game is asked to draw.
struct View {
  /// How far time has come from the last step towards the next, in [0, 1).
  double blend = 0;
  /// A name that the game gives a meaning to, such as that of a camera. It is empty for the player's own
  /// view.
  std::string viewpoint;
};

/// An RGBA picture in memory, which a game draws on. The origin is its top left corner. The drawing calls
/// clip to the picture, blend by alpha, and give the same pixels on every platform.
class Image {
 public:
  /// The greatest width or height.
  static constexpr int max_side = 16384;
  /// The room that `draw_text` takes for one letter at scale 1, in pixels.
  static constexpr int letter_width = 6;
  static constexpr int letter_height = 8;

  /// Makes a picture with no pixels.
  Image() = default;
  /// Makes an opaque black picture. Throws `Errc::invalid_argument` if a side is below 0 or above `max_side`.
  Image(int width, int height);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  /// Returns all pixels, row by row from the top. They stay valid until the picture is assigned to or
  /// destroyed.
  [[nodiscard]] std::span<Color> pixels() { return pixels_; }
  [[nodiscard]] std::span<const Color> pixels() const { return pixels_; }

  /// Returns one pixel. Throws `Errc::invalid_argument` for a point outside the picture.
  [[nodiscard]] Color& at(int x, int y) { return pixels_[index_of(x, y)]; }
  [[nodiscard]] const Color& at(int x, int y) const { return pixels_[index_of(x, y)]; }

  /// Copies in a whole picture of this size, such as one read back from a GPU, and makes it opaque.
  /// `row_bytes` is the distance from one row to the next, or 0 if the rows have no padding. Throws
  /// `Errc::invalid_argument` if `bytes` is too short.
  void set_pixels(std::span<const std::uint8_t> bytes, PixelOrder order, RowOrder rows = RowOrder::top_first,
                  std::size_t row_bytes = 0);

  /// Sets every pixel to `color`, with no blending.
  void clear(Color color);
  /// Fills the rectangle whose top left corner is (x, y).
  void fill_rect(int x, int y, int width, int height, Color color);
  /// Fills the circle whose center is (x, y).
  void fill_circle(int x, int y, int radius, Color color);
  /// Stretches `picture` over the rectangle whose top left corner is (x, y), by taking the nearest pixels.
  void draw_image(int x, int y, int width, int height, const Image& picture);
  /// Draws one line of text in a built-in ASCII font, with its top left corner at (x, y). `scale` makes it so
  /// many times larger.
  void draw_text(int x, int y, std::string_view text, Color color, int scale = 1);

  friend bool operator==(const Image&, const Image&) = default;

 private:
  [[nodiscard]] std::size_t index_of(int x, int y) const;
  void fill_row(std::int64_t y, std::int64_t first_x, std::int64_t end_x, Color color);

  int width_ = 0;
  int height_ = 0;
  std::vector<Color> pixels_;
};

}  // namespace steplog
