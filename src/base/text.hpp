#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

// Text for messages. Nothing here looks at the locale, which belongs to the game.
namespace steplog::detail {

/// Joins strings and integers.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string text;
  const auto add = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (add(parts), ...);
  return text;
}

/// Lower-case hexadecimal, padded to `digits`, with no prefix.
std::string hex(std::uint64_t value, int digits = 16);

/// "1 step", "2 steps".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many = {});

/// "a, b, c". Past the first few, it ends with "and 12 more".
std::string listed(std::span<const std::string> items);

/// The shortest text that reads back as the same number.
std::string shortest(float value);
std::string shortest(double value);

/// A whole number in decimal digits only: no sign, no octal, no overflow.
std::optional<std::uint64_t> parse_decimal(std::string_view text);

/// Removes one code point from the front of `text`. Gives nothing, and removes one byte, if that is not
/// UTF-8.
std::optional<char32_t> take_code_point(std::string_view& text);
/// Removes the printable ASCII characters from the front of `text`, and returns them.
std::string_view take_plain_ascii(std::string_view& text);
void append_code_point(std::string& text, char32_t code_point);
bool is_utf8(std::string_view text);

/// False for what a terminal would obey or reorder.
bool is_printable(char32_t code_point);
/// Spells out all such, and what is not UTF-8, as `\x1b` or `\u202e`.
std::string printable(std::string_view text);

}  // namespace steplog::detail
