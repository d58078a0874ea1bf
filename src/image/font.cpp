#include <array>

#include "base/text.hpp"
#include "steplog/image.hpp"

namespace steplog {
namespace {

constexpr int glyph_columns = 5;
constexpr int glyph_rows = 7;

// The characters from ' ' to '~'. Each has seven rows, top first, and a row's five pixels are one digit
// in base 32, with the leftmost pixel as 16.
constexpr std::array<std::string_view, 95> glyphs{
    "0000000", "4444404", "aa00000", "aavavaa", "4fke5u4", "pq248bj", "cik8lid", "4400000", "2488842",
    "8422248", "04lel40", "044v440", "0000448", "000v000", "00000cc", "11248gg", "ehjlphe", "4c4444e",
    "eh1248v", "u11e11u", "26aiv22", "vgu11he", "68guhhe", "v124888", "ehhehhe", "ehhf12c", "0440440",
    "0440448", "248g842", "00v0v00", "8421248", "eh12404", "ehnlnge", "ehhvhhh", "uhhuhhu", "ehggghe",
    "uhhhhhu", "vgguggv", "vgguggg", "ehgnhhf", "hhhvhhh", "e44444e", "72222ic", "hikokih", "ggggggv",
    "hrllhhh", "hpljhhh", "ehhhhhe", "uhhuggg", "ehhhlid", "uhhukih", "fgge11u", "v444444", "hhhhhhe",
    "hhhhha4", "hhhllrh", "hha4ahh", "hha4444", "v1248gv", "e88888e", "gg84211", "e22222e", "4ah0000",
    "000000v", "8400000", "00e1fhf", "gguhhhu", "00fgggf", "11fhhhf", "00ehvge", "688s888", "0fhhf1e",
    "gguhhhh", "40c444e", "20622ic", "ggikoki", "c44444e", "00qllll", "00uhhhh", "00ehhhe", "0uhhugg",
    "0fhhf11", "00mpggg", "00fge1u", "88s8896", "00hhhhf", "00hhha4", "00hhlla", "00ha4ah", "0hhhf1e",
    "00v248v", "6448446", "4444444", "c44244c", "008l200"};

}  // namespace

void Image::draw_text(int x, int y, std::string_view text, Color color, int scale) {
  if (scale <= 0 || scale > max_side || y >= height_ || y < -letter_height * scale) return;
  for (; !text.empty() && x < width_; x += letter_width * scale) {
    const char32_t c = detail::take_code_point(text).value_or('?');
    const std::string_view glyph = glyphs[(c >= ' ' && c <= '~' ? c : '?') - ' '];
    const int drop =
        c < 0x80 && std::string_view("gjpqy").find(static_cast<char>(c)) != std::string_view::npos ? 1 : 0;
    for (int row = 0; row < glyph_rows; ++row) {
      const char digit = glyph[static_cast<std::size_t>(row)];
      const int bits = digit <= '9' ? digit - '0' : digit - 'a' + 10;
      for (int column = 0; column < glyph_columns; ++column) {
        if ((bits & (16 >> column)) != 0)
          fill_rect(x + column * scale, y + (row + drop) * scale, scale, scale, color);
      }
    }
  }
}

}  // namespace steplog
