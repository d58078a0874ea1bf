#include "without_cereal.hpp"

namespace bench {

steplog::detail::StateRef state_without_cereal(const std::vector<LeanShip>& ships) {
  return steplog::detail::StateRef::to(ships);
}

}  // namespace bench
