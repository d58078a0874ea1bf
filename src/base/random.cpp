#include "steplog/random.hpp"

#include <cmath>

namespace steplog {
namespace {

// Each `volatile` forces one rounding, whatever flags this file is built with: no fused multiply-add,
// and no extra x87 precision.
template <class Float, class Unit>
Float scaled(Float low, Float high, Unit unit) {
  const volatile Float width = high - low;
  if (!(low <= high) || !std::isfinite(width)) {
    throw Error(Errc::misuse, "Random::between: the range is backwards or not finite");
  }
  while (true) {
    const volatile Float offset = width * unit();
    const volatile Float value = low + offset;
    if (value < high || low == high) return value;
  }
}

}  // namespace

void Random::throw_misuse(const char* message) { throw Error(Errc::misuse, message); }

float Random::between(float low, float high) {
  return scaled(low, high, [this] { return unit(); });
}

double Random::between(double low, double high) {
  return scaled(low, high, [this] { return unit_double(); });
}

}  // namespace steplog
