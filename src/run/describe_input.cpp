#include "run/describe_input.hpp"

#include "steplog/detail/archive/encoder.hpp"
#include "steplog/input.hpp"
#include "value/describe.hpp"

namespace steplog::detail {

std::string describe_input(const Field& input) {
  constexpr std::size_t short_enough = 90;
  std::string whole = describe(input, short_enough);
  if (whole.size() < short_enough) return whole;
  static const Tree idle(encode(Input()));
  return describe_changes(input, idle.root(), 2 * short_enough);
}

}  // namespace steplog::detail
