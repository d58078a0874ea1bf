#include "steplog/detail/archive/saver.hpp"

#include <algorithm>
#include <cereal/details/util.hpp>

#include "base/text.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

namespace {

// Arithmetic makes only the quiet NaN that has no payload, and the signaling NaN that marks unset numbers is
// positive.
template <class Bits>
bool has_strange_nan(const std::uint8_t* bytes, std::size_t count, Bits negative_quiet_nan) {
  for (std::size_t i = 0; i < count; ++i) {
    if (load_bytes<Bits>(bytes + i * sizeof(Bits)) > negative_quiet_nan) return true;
  }
  return false;
}

}  // namespace

bool is_array_of(Tag tag, const void* data, std::size_t size) {
  if (size % width_of(tag) != 0) return false;
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  if (tag == Tag::boolean)
    return std::all_of(bytes, bytes + size, [](std::uint8_t byte) { return byte <= 1; });
  if (tag == tag_of<float>()) return !has_strange_nan<std::uint32_t>(bytes, size / 4, 0xffc00000);
  return tag != tag_of<double>() || !has_strange_nan<std::uint64_t>(bytes, size / 8, 0xfff8000000000000);
}

void throw_unregistered(const std::type_info& type) {
  throw Error(Errc::misuse, cat("the polymorphic type ", cereal::util::demangle(type.name()),
                                " is not registered: write CEREAL_REGISTER_TYPE for it, after including "
                                "<steplog/steplog.hpp>"));
}

}  // namespace steplog::detail
