#include "unoptimized.hpp"

namespace bench {

steplog::detail::StateRef unoptimized_state(const std::vector<signed char>& memory) {
  return steplog::detail::StateRef::to(memory);
}

}  // namespace bench
