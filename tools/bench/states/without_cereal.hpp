#pragma once

#include <steplog/steplog.hpp>

namespace bench {

/// Only without_cereal.cpp walks this type, so the linker cannot take another copy of the walk.
struct LeanShip {
  std::uint32_t id = 0;
  float x = 0, y = 0, z = 0, dx = 0, dy = 0, dz = 0;
  std::int32_t hp = 100;
  std::uint32_t target = 0, flags = 0;
};

/// Refers to `ships` through a walk that is compiled without exceptions and RTTI.
steplog::detail::StateRef state_without_cereal(const std::vector<LeanShip>& ships);

}  // namespace bench
