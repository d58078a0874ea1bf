#include "steplog/detail/reflect/enum_names.hpp"

#include <vector>

namespace steplog::detail {
namespace {

// Returns the arguments in the last pair of brackets, which GCC spells `{A::x, (A)1}` and Clang `<A::x,
// (A)1>`. The name of a type may have brackets and commas of its own.
std::vector<std::string_view> spelled_arguments(std::string_view spelled) {
  std::vector<std::string_view> arguments;
  std::size_t end = spelled.find_last_of("}>");
  int depth = 0;
  for (std::size_t at = end; end != std::string_view::npos && at-- > 0 && depth >= 0;) {
    const char letter = spelled[at];
    if (letter == ')' || letter == '>' || letter == '}') ++depth;
    if (letter == '(' || letter == '<' || letter == '{') --depth;
    if (depth > 0 || (depth == 0 && letter != ',')) continue;
    arguments.push_back(spelled.substr(at + 1, end - at - 1));
    end = at;
  }
  return {arguments.rbegin(), arguments.rend()};
}

}  // namespace

const EnumLabels& parse_enum_names(std::string_view spelled, std::size_t width) {
  const std::vector<std::string_view> values = spelled_arguments(spelled);
  std::map<std::uint64_t, std::string_view> names;
  for (std::size_t i = 0; i < values.size() && values.size() == tried_enum_values; ++i) {
    const std::string_view name = values[i].substr(values[i].find_last_of(" :)") + 1);
    const std::uint64_t bits =
        static_cast<std::uint64_t>(tried_enum_value(i)) & (~std::uint64_t{0} >> (64 - 8 * width));
    if (name.find_first_of("-'0123456789") != 0) names.emplace(bits, name);
  }
  return *new EnumLabels(make_enum_labels(names));
}

}  // namespace steplog::detail
