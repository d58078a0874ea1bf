#include "cli/search/guesses.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace steplog::cli {

double RawNumber::real() const {
  if (is_float)
    return size == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const std::uint64_t unused = 64 - 8 * size;
  return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

std::uint64_t RawNumber::nearest_to(double real) const {
  if (is_float)
    return size == 8 ? std::bit_cast<std::uint64_t>(real)
                     : std::bit_cast<std::uint32_t>(static_cast<float>(real));
  return RawNumber{0, size}.moved_by(std::isnan(real) ? 0 : std::llround(std::clamp(real, -9e18, 9e18)));
}

std::uint64_t RawNumber::moved_by(std::int64_t steps) const {
  return lowest_bytes(bits + static_cast<std::uint64_t>(steps), size);
}

std::vector<std::uint64_t> probing_values(const RawNumber& number) {
  if (number.size == 1 && number.bits <= 1) return {number.bits ^ 1U};
  if (number.is_float)
    return {number.nearest_to(number.real() * 1.01 + 0.001), number.nearest_to(number.real() * 2 + 100),
            number.nearest_to(number.real() / 16 - 0.001)};
  return {number.moved_by(1), number.bits != 0 ? 0 : number.moved_by(-1),
          number.moved_by(number.size == 1 ? 77 : 777)};
}

std::vector<std::uint64_t> likely_values(const RawNumber& number) {
  if (number.size == 1 && number.bits <= 1) return {number.bits ^ 1U, 2, 3};
  std::vector<std::uint64_t> values;
  const auto add = [&](double real) { values.push_back(number.nearest_to(real)); };
  for (const double usual :
       {0, 1, -1, 2, 3, 4, 5, 10, 20, 25, 30, 50, 60, 75, 100, 120, 144, 200, 255, 256, 1000})
    add(usual);
  for (const double factor : {-1.0, 0.5, 2.0, 0.25, 4.0, 1.5}) add(number.real() * factor);
  for (std::int64_t distance = 1; distance <= (number.is_float ? 4 : 32); ++distance)
    values.insert(values.end(), {number.moved_by(distance), number.moved_by(-distance)});
  for (std::uint64_t bit = 0; !number.is_float && bit < std::min<std::uint64_t>(8 * number.size, 32); ++bit)
    values.push_back(number.bits ^ std::uint64_t{1} << bit);
  for (int i = 1; i <= 256; ++i) {
    if (number.is_float && i <= 60) add(i / 20.0);
    add(i);
  }
  return values;
}

}  // namespace steplog::cli
