#include "run/stamp.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

Stamp Stamp::parse(std::string_view text, bool is_scope) {
  // An @ before the last ] is in a map's key.
  const std::size_t at = text.find('@', text.rfind(']') + 1);
  Stamp stamp{FieldPath(std::string(text.substr(0, at))), {}, is_scope};
  const std::size_t comma = text.find(',', at);
  if (comma != std::string_view::npos) {
    const std::optional<std::uint64_t> x = parse_decimal(text.substr(at + 1, comma - at - 1));
    const std::optional<std::uint64_t> y = parse_decimal(text.substr(comma + 1));
    if (x && y && std::max(*x, *y) < Image::max_side)
      stamp.place = {static_cast<int>(*x), static_cast<int>(*y)};
  }
  if (stamp.path.is_root() || (at != std::string_view::npos && !stamp.place)) {
    throw Error(Errc::invalid_argument,
                cat(is_scope ? "a scope" : "a stamp", " is PATH or PATH@X,Y, not '", printable(text), '\''));
  }
  return stamp;
}

}  // namespace steplog::detail
