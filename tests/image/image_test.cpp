#include "support/common.hpp"

namespace steplog::test {

TEST_CASE("pixels from a GPU are taken in either order, with padded rows, bottom first") {
  const std::array<std::uint8_t, 12> bytes{1, 2, 3, 0, 9, 9, 9, 9, 4, 5, 6, 7};
  Image image(1, 2);
  image.set_pixels(bytes, PixelOrder::bgra, RowOrder::bottom_first, 8);
  CHECK((image.at(0, 0) == Color{6, 5, 4} && image.at(0, 1) == Color{3, 2, 1}));
  image.set_pixels(bytes, PixelOrder::rgba);
  CHECK((image.at(0, 0) == Color{1, 2, 3} && image.at(0, 1) == Color{9, 9, 9}));
  CHECK(error_of([&] { image.set_pixels(bytes, PixelOrder::rgba, RowOrder::top_first, 9); }).code() ==
        Errc::invalid_argument);
}

TEST_CASE("drawing is clipped and blended") {
  Image image(4, 3);
  image.fill_rect(-5, 1, 7, INT_MAX, {200, 100, 0});
  image.fill_rect(1, 0, INT_MAX, 2, {0, 0, 255, 128});
  CHECK(image.at(0, 0) == Color{0, 0, 0});
  CHECK(image.at(0, 2) == Color{200, 100, 0});
  CHECK(image.at(1, 1) == Color{100, 50, 128});
  CHECK(image.at(2, 2) == Color{0, 0, 0});
  image.fill_circle(0, 0, INT_MAX / 2, {9, 9, 9});
  CHECK(image.at(3, 2) == Color{9, 9, 9});
  CHECK(error_of([&] { image.at(4, 0) = {}; }).code() == Errc::invalid_argument);
  CHECK(error_of([] { Image(-1, 1); }).code() == Errc::invalid_argument);
}

TEST_CASE("a picture is stretched onto another, and clipped") {
  Image small(2, 1);
  small.at(0, 0) = {1, 1, 1};
  small.at(1, 0) = {2, 2, 2};
  Image image(6, 3);
  image.draw_image(-1, 1, 6, 9, small);
  image.draw_image(0, 0, 6, 3, Image());
  for (int x = 0; x < 6; ++x)
    CHECK((image.at(x, 0).r == 0 &&
           image.at(x, 2).r == std::array{1, 1, 2, 2, 2, 0}[static_cast<std::size_t>(x)]));
}

TEST_CASE("every letter of the font looks different") {
  std::set<std::string> looks;
  for (char c = ' '; c <= '~'; ++c) {
    Image image(Image::letter_width, Image::letter_height);
    image.draw_text(0, 0, {&c, 1}, {255, 255, 255});
    looks.emplace(text_of(bytes_at(image.pixels().data(), image.pixels().size_bytes())));
  }
  CHECK(looks.size() == 95);
}

}  // namespace steplog::test
