#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace steplog {

/// Four bytes, in this order in memory. Alpha is not premultiplied.
struct Color {
  std::uint8_t r = 0;
  std::uint8_t g = 0;
  std::uint8_t b = 0;
  std::uint8_t a = 255;

  friend bool operator==(const Color&, const Color&) = default;
};

enum class PixelOrder { rgba, bgra };
enum class RowOrder { top_first, bottom_first };

/// How a game is asked to draw.
struct View {
  /// How far time has come from the last step towards the next, in [0, 1).
  double blend = 0;
  /// A name that the game gives meaning to, such as a camera. Empty for the player's own view.
  std::string viewpoint;
};

/// An RGBA picture in memory, with its top row first. Drawing is clipped, blends by alpha, and gives the
/// same pixels on every platform.
class Image {
 public:
  static constexpr int max_side = 16384;
  /// The room that `draw_text` takes for a letter, at scale 1.
  static constexpr int letter_width = 6;
  static constexpr int letter_height = 8;

  Image() = default;
  /// Opaque black. Throws `Errc::invalid_argument` for a side below 0 or above `max_side`.
  Image(int width, int height);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] std::span<Color> pixels() { return pixels_; }
  [[nodiscard]] std::span<const Color> pixels() const { return pixels_; }

  /// Throws `Errc::invalid_argument` outside the picture.
  [[nodiscard]] Color& at(int x, int y) { return pixels_[index_of(x, y)]; }
  [[nodiscard]] const Color& at(int x, int y) const { return pixels_[index_of(x, y)]; }

  /// Takes a whole picture of this size, as read back from a GPU, and makes it opaque. A row takes
  /// `row_bytes`, or with 0 just its pixels. Throws `Errc::invalid_argument` if `bytes` is too short.
  void set_pixels(std::span<const std::uint8_t> bytes, PixelOrder order, RowOrder rows = RowOrder::top_first,
                  std::size_t row_bytes = 0);

  /// Sets every pixel, with no blending.
  void clear(Color color);
  void fill_rect(int x, int y, int width, int height, Color color);
  void fill_circle(int x, int y, int radius, Color color);
  /// Stretches another picture over the rectangle, by its nearest pixels.
  void draw_image(int x, int y, int width, int height, const Image& picture);
  /// One line in a built-in ASCII font, with its top left corner at the point.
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
