#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace steplog::detail {
namespace {

template <class Float>
std::string shortest_of(Float value) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return text;
}

bool is_control(char32_t c) { return c < 0x20 || (c >= 0x7f && c < 0xa0); }

// Line separators, direction overrides, and the two code points that XML forbids.
bool is_misleading(char32_t c) {
  return (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

}  // namespace

std::string hex(std::uint64_t value, int digits) {
  std::string text(static_cast<std::size_t>(digits), '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, value >>= 4U) {
    *digit = "0123456789abcdef"[value & 15U];
  }
  return text;
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return cat("1 ", one);
  return many.empty() ? cat(count, ' ', one, 's') : cat(count, ' ', many);
}

std::string listed(std::span<const std::string> items) {
  constexpr std::size_t max_listed = 8;
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), max_listed); ++i)
    text += cat(i == 0 ? "" : ", ", items[i]);
  return items.size() > max_listed ? cat(text, " and ", items.size() - max_listed, " more") : text;
}

std::string shortest(float value) { return shortest_of(value); }
std::string shortest(double value) { return shortest_of(value); }

std::optional<std::uint64_t> parse_decimal(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<char32_t> take_code_point(std::string_view& text) {
  const std::string_view all = text;
  const auto lead = static_cast<unsigned char>(all.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || all.size() < length) return std::nullopt;
  char32_t c = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(all[i]);
    if ((next & 0xc0U) != 0x80) return std::nullopt;
    c = (c << 6U) | (next & 0x3fU);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  if (c < least[length] || c > 0x10ffff || (c >= 0xd800 && c < 0xe000)) return std::nullopt;
  text = all.substr(length);
  return c;
}

void append_code_point(std::string& text, char32_t code_point) {
  const unsigned more = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  constexpr std::array<unsigned, 4> lead{0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(lead[more] | (code_point >> (6 * more)));
  for (unsigned i = more; i > 0; --i) {
    text += static_cast<char>(0x80U | ((code_point >> (6 * (i - 1))) & 0x3fU));
  }
}

std::string_view take_plain_ascii(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && text[size] >= ' ' && text[size] <= '~') ++size;
  return std::exchange(text, text.substr(size)).substr(0, size);
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_code_point(text)) return false;
  }
  return true;
}

bool is_printable(char32_t code_point) { return !is_control(code_point) && !is_misleading(code_point); }

std::string printable(std::string_view text) {
  std::string safe;
  for (safe += take_plain_ascii(text); !text.empty(); safe += take_plain_ascii(text)) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::optional<char32_t> c = take_code_point(text);
    if (!c || is_control(*c)) {
      safe += "\\x" + hex(c.value_or(lead), 2);
    } else if (is_misleading(*c)) {
      safe += "\\u" + hex(*c, 4);
    } else {
      append_code_point(safe, *c);
    }
  }
  return safe;
}

}  // namespace steplog::detail
