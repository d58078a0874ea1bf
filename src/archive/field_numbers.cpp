// The number conversions of FieldSource. A script's numbers arrive as 64-bit values or as strings, and a
// recording's may have another width than the game's field has now.

#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "steplog/detail/archive/load/field_source.hpp"
#include "steplog/detail/base/kernels.hpp"
#include "value/describe.hpp"

namespace steplog::detail {
namespace {

struct Whole {
  bool negative;
  std::uint64_t magnitude;
};

std::optional<Whole> whole_number(const Field& field, Fit fit) {
  if (is_signed_integer(field.tag())) {
    const auto bits = static_cast<std::uint64_t>(field.signed_value());
    return field.signed_value() < 0 ? Whole{true, 0 - bits} : Whole{false, bits};
  }
  if (is_float(field.tag())) {
    const double magnitude = std::fabs(field.real());
    if (!(magnitude <= 0x1p53) || magnitude != std::floor(magnitude)) return std::nullopt;
    return Whole{field.real() < 0, static_cast<std::uint64_t>(magnitude)};
  }
  if (is_integer(field.tag()) || (field.tag() == Tag::boolean && fit == Fit::tolerant))
    return Whole{false, field.bits()};
  if (field.tag() != Tag::text) return std::nullopt;
  const bool negative = field.text().starts_with('-');
  const std::optional<std::uint64_t> magnitude = parse_decimal(field.text().substr(negative ? 1 : 0));
  if (!magnitude) return std::nullopt;
  return Whole{negative && *magnitude != 0, *magnitude};
}

// "nan", "nan:0x7fc00001", "inf" or "-inf".
std::optional<std::uint64_t> special_float_bits(std::string_view text, bool wide) {
  const std::uint64_t infinity = wide ? 0x7ff0000000000000U : 0x7f800000U;
  const std::uint64_t sign = std::uint64_t{1} << (wide ? 63U : 31U);
  if (text == "inf") return infinity;
  if (text == "-inf") return infinity | sign;
  if (text == "nan") return wide ? canonical_nan64 : canonical_nan32;
  constexpr std::string_view prefix = "nan:0x";
  if (!text.starts_with(prefix)) return std::nullopt;
  std::uint64_t bits = 0;
  const char* last = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + prefix.size(), last, bits, 16);
  const std::uint64_t magnitude = bits & ~sign;
  if (parsed.ptr != last || magnitude <= infinity || magnitude >= sign) return std::nullopt;
  return bits;
}

}  // namespace

std::uint64_t FieldSource::unsigned_number(const Field& field, std::uint64_t max) const {
  const bool wants_bool = max == 1;
  if (wants_bool && field.tag() == Tag::boolean && field.bits() <= 1) return field.bits();
  const std::optional<Whole> whole = whole_number(field, fit_);
  if (wants_bool && (!whole || whole->negative || whole->magnitude > 1 || field.tag() == Tag::text)) {
    fail_expected(field, "true or false");
  }
  if (!whole) fail_expected(field, cat("a whole number from 0 to ", max));
  if (whole->negative || whole->magnitude > max) {
    fail(field, cat(describe(field, 40), " is out of range: 0 to ", max));
  }
  return whole->magnitude;
}

std::int64_t FieldSource::signed_number(const Field& field, std::int64_t min, std::int64_t max) const {
  const std::optional<Whole> whole = whole_number(field, fit_);
  if (!whole) fail_expected(field, cat("a whole number from ", min, " to ", max));
  const std::uint64_t limit =
      whole->negative ? 0 - static_cast<std::uint64_t>(min) : static_cast<std::uint64_t>(max);
  if (whole->magnitude > limit) fail(field, cat(describe(field, 40), " is out of range: ", min, " to ", max));
  return static_cast<std::int64_t>(whole->negative ? 0 - whole->magnitude : whole->magnitude);
}

void FieldSource::load_float(const Field& field, Tag tag, void* into) const {
  if (field.tag() == tag) {
    std::memcpy(into, field.data(), width_of(tag));
  } else if (field.tag() == Tag::text) {
    const std::optional<std::uint64_t> bits = special_float_bits(field.text(), tag == Tag::f64);
    if (!bits) fail_expected(field, "a number");
    std::memcpy(into, &*bits, width_of(tag));
  } else if (!is_float(field.tag()) && !is_integer(field.tag())) {
    fail_expected(field, "a number");
  } else if (tag == Tag::f64) {
    store_bytes(into, field.real());
  } else {
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    if (std::isfinite(field.real()) && std::fabs(field.real()) >= rounds_to_infinity) {
      fail(field, cat(describe(field), " is out of range for a 32-bit float"));
    }
    store_bytes(into, static_cast<float>(field.real()));
  }
}

}  // namespace steplog::detail
