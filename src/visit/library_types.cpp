#include "steplog/detail/visit/library_types.hpp"

#include "steplog/detail/archive/typed_functions.hpp"
#include "steplog/input.hpp"
#include "steplog/oscillator.hpp"

namespace steplog::detail {

const ValueFunctions& library_functions(TypeTag<Oscillator> /*type*/) { return value_functions<Oscillator>; }
const ValueFunctions& library_functions(TypeTag<Random> /*type*/) { return value_functions<Random>; }
const ValueFunctions& library_functions(TypeTag<Input> /*type*/) { return value_functions<Input>; }
const ValueFunctions& library_functions(TypeTag<EventType> /*type*/) { return value_functions<EventType>; }
const ValueFunctions& library_functions(TypeTag<Key> /*type*/) { return value_functions<Key>; }
const ValueFunctions& library_functions(TypeTag<MouseButton> /*type*/) {
  return value_functions<MouseButton>;
}
const ValueFunctions& library_functions(TypeTag<PadButton> /*type*/) { return value_functions<PadButton>; }

}  // namespace steplog::detail
