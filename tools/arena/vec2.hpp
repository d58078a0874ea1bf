#pragma once

#include <cereal/cereal.hpp>
#include <cmath>

namespace arena {

// Only + - * / and sqrt are used. With steplog::strict_float those give the same bits everywhere,
// which sin, cos and atan2 do not.
struct Vec2 {
  float x = 0;
  float y = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(y));
  }
};

inline Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
inline Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
inline Vec2 operator*(Vec2 a, float k) { return {a.x * k, a.y * k}; }
inline Vec2 operator/(Vec2 a, float k) { return {a.x / k, a.y / k}; }
inline Vec2& operator+=(Vec2& a, Vec2 b) { return a = a + b; }

inline float length_squared(Vec2 a) { return a.x * a.x + a.y * a.y; }
inline float length(Vec2 a) { return std::sqrt(length_squared(a)); }
inline Vec2 perpendicular(Vec2 a) { return {-a.y, a.x}; }

/// Zero stays zero.
inline Vec2 normalized(Vec2 a) {
  const float size = length(a);
  return size > 0 ? a / size : Vec2();
}

inline bool within(Vec2 a, Vec2 b, float distance) { return length_squared(a - b) < distance * distance; }

}  // namespace arena
