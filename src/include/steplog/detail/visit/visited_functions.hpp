#pragma once

#include <typeinfo>

#include "steplog/detail/visit/visited_value.hpp"
#include "steplog/visitor.hpp"

// What archive/typed_functions.hpp has, for a game that cannot use Cereal.
namespace steplog::detail {

template <class T>
const std::type_info* type_of() {
  return nullptr;
}

template <class T>
VisitedValue visited(const void* object) {
  return {const_cast<void*>(object),
          [](void* item, Visitor& visitor) { visitor.element(*static_cast<T*>(item)); }};
}

template <class T>
void load_state(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
  load_visited_state(visited<T>(object), loader, from, fit, budget);
}

template <class T>
inline constexpr StateFunctions state_functions{
    [](const void* object, HashStream& stream, Buffer* sink) {
      const VisitedValue state = visited<T>(object);
      return visited_state_functions.hash(&state, stream, sink);
    },
    [](const void* object, HashStream& stream, Place& root) {
      const VisitedValue state = visited<T>(object);
      return visited_state_functions.hash_fields(&state, stream, root);
    },
    [](const void* object, Encoder& encoder, Value& into, Fields fields) {
      const VisitedValue state = visited<T>(object);
      visited_state_functions.encode(&state, encoder, into, fields);
    }};

template <class T>
std::uint64_t hash_once(const T& state) {
  return hash_visited_once(visited<T>(std::addressof(state)));
}

template <class T>
inline constexpr InputFunctions input_functions{
    [](const void* object, Encoder& encoder, Value& into, Fields fields) {
      encode_visited_input(visited<T>(object), encoder, into, fields);
    },
    [](void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
      load_visited_input(visited<T>(object), loader, from, fit, budget);
    },
    [](const void* /*object*/, Buffer* /*data*/) { return std::uint64_t{0}; },
    [](void* /*object*/, ByteSpan /*data*/) { return std::uint64_t{0}; }};

}  // namespace steplog::detail
