#pragma once

#include <bit>
#include <utility>

#include "steplog/detail/base/compiler.hpp"
#include "steplog/detail/value/labels.hpp"

// A compiler spells a template argument of an enum type by its name, if it has one. So one function that
// takes many values tells which of them are enumerators.
namespace steplog::detail {

inline constexpr std::size_t tried_enum_values = 296;

/// The values that are tried: 0 to 255, -1 to -16, and the single bits up to the 32nd.
constexpr std::int64_t tried_enum_value(std::size_t index) {
  const auto number = static_cast<std::int64_t>(index);
  return index < 256 ? number : index < 272 ? 255 - number : std::int64_t{1} << (index - 264);
}

template <auto... values>
const char* spell_values() {
  return STEPLOG_FUNCTION_SIGNATURE;
}

template <class Enum, std::size_t... indexes>
const char* spell_enum(std::index_sequence<indexes...> /*all*/) {
  return spell_values<__builtin_bit_cast(
      Enum, static_cast<std::underlying_type_t<Enum>>(tried_enum_value(indexes)))...>();
}

/// Reads what `spell_enum` gave for an enum of `width` bytes. The result is never freed.
const EnumLabels& parse_enum_names(std::string_view spelled, std::size_t width);

template <class Enum>
const EnumLabels& enum_labels() {
  static const EnumLabels& labels =
      parse_enum_names(spell_enum<Enum>(std::make_index_sequence<tried_enum_values>()), sizeof(Enum));
  return labels;
}

}  // namespace steplog::detail
