#pragma once

#include <cstdint>

#include "steplog/detail/reflect/erased_functions.hpp"

namespace steplog {
class Oscillator;
class Random;
struct Input;
enum class EventType : std::uint8_t;
enum class Key : std::uint8_t;
enum class MouseButton : std::uint8_t;
enum class PadButton : std::uint8_t;
}  // namespace steplog

// The library's own types have Cereal functions. A game that cannot use Cereal gets them compiled.
namespace steplog::detail {

template <class T>
struct TypeTag {};

const ValueFunctions& library_functions(TypeTag<Oscillator> type);
const ValueFunctions& library_functions(TypeTag<Random> type);
const ValueFunctions& library_functions(TypeTag<Input> type);
const ValueFunctions& library_functions(TypeTag<EventType> type);
const ValueFunctions& library_functions(TypeTag<Key> type);
const ValueFunctions& library_functions(TypeTag<MouseButton> type);
const ValueFunctions& library_functions(TypeTag<PadButton> type);

}  // namespace steplog::detail
