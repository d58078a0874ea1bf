#include "layout/convert.hpp"

#include <cmath>
#include <limits>
#include <optional>

#include "base/text.hpp"

namespace steplog::detail {
namespace {

// Any integer of up to 64 bits, in two's complement.
struct AnyInteger {
  std::uint64_t bits;
  bool is_negative;

  friend bool operator==(const AnyInteger&, const AnyInteger&) = default;
};

AnyInteger as_type(std::uint64_t bits, Tag tag) {
  const auto unused = static_cast<unsigned>(64 - 8 * width_of(tag));
  if (!is_signed_integer(tag)) return {bits << unused >> unused, false};
  const std::int64_t number = static_cast<std::int64_t>(bits << unused) >> unused;
  return {static_cast<std::uint64_t>(number), number < 0};
}

AnyInteger integer_at(const std::uint8_t* at, Tag tag) {
  switch (width_of(tag)) {
    case 1: return as_type(*at, tag);
    case 2: return as_type(load_bytes<std::uint16_t>(at), tag);
    case 4: return as_type(load_bytes<std::uint32_t>(at), tag);
    default: return as_type(load_bytes<std::uint64_t>(at), tag);
  }
}

std::optional<AnyInteger> integer_of(double real) {
  if (!(std::fabs(real) < 0x1p63) || real != std::floor(real)) return std::nullopt;
  return AnyInteger{static_cast<std::uint64_t>(static_cast<std::int64_t>(real)), real < 0};
}

bool store_integer(AnyInteger number, std::uint8_t* into, Tag to) {
  std::memcpy(into, &number.bits, width_of(to));
  return as_type(number.bits, to) == number;
}

bool store_real(double real, std::uint8_t* into, Tag to) {
  if (to == Tag::f64) return store_bytes(into, real), true;
  if (std::isfinite(real) && std::fabs(real) > static_cast<double>(std::numeric_limits<float>::max()))
    return false;
  const auto narrow = static_cast<float>(real);
  store_bytes(into, narrow);
  return static_cast<double>(narrow) == real || std::isnan(real) || shortest(narrow) == shortest(real);
}

}  // namespace

bool convert_number(const std::uint8_t* from, Tag from_tag, std::uint8_t* into, Tag to) {
  if (is_float(from_tag)) {
    const double real =
        from_tag == Tag::f32 ? static_cast<double>(load_bytes<float>(from)) : load_bytes<double>(from);
    if (is_float(to)) return store_real(real, into, to);
    const std::optional<AnyInteger> number = integer_of(real);
    return number && store_integer(*number, into, to);
  }
  const AnyInteger number = integer_at(from, from_tag);
  if (!is_float(to)) return store_integer(number, into, to);
  const double real = number.is_negative ? static_cast<double>(static_cast<std::int64_t>(number.bits))
                                         : static_cast<double>(number.bits);
  return integer_of(real) == number && store_real(real, into, to);
}

}  // namespace steplog::detail
