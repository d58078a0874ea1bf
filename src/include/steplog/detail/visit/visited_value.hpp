#pragma once

#include "steplog/detail/reflect/erased_functions.hpp"

namespace steplog {
class Visitor;
}

namespace steplog::detail {

/// A whole state or input, with a function that visits it as one value.
struct VisitedValue {
  void* object;
  void (*visit)(void* object, Visitor& visitor);
};

/// The `object` of each is a VisitedValue.
extern const StateFunctions visited_state_functions;
void load_visited_state(const VisitedValue& state, Loader& loader, const Field& from, Fit fit,
                        std::uint64_t budget);
std::uint64_t hash_visited_once(const VisitedValue& state);
void encode_visited_input(const VisitedValue& input, Encoder& encoder, Value& into, Fields fields);
void load_visited_input(const VisitedValue& input, Loader& loader, const Field& from, Fit fit,
                        std::uint64_t budget);

}  // namespace steplog::detail
