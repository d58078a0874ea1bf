#include "session/input/generated_input.hpp"

#include <cstring>

namespace steplog::detail {

// The game seeds its own generator with the same number, and must not see its draws come back as inputs.
InputRandomizer::InputRandomizer(std::uint64_t seed) : random_(~seed) {}

void InputRandomizer::next(const InputRef& into) {
  const InputRef::Functions& functions = *into.functions;
  const auto remember = [&] { functions.encode(into.object, encoder_, last_, Encoder::Fields::all); };
  if (last_.empty()) {
    functions.reset(into.object);
    remember();
  }
  if (functions.randomize == nullptr) vary(shapes_.open(last_));
  loader_.load(last_, into, false);
  if (functions.randomize != nullptr) functions.randomize(into.object, random_);
  remember();
}

// Nothing is known of what the fields mean, so values are small, and are held for a while as a hand would.
void InputRandomizer::vary(const Field& field) {
  for (const Field& child : field.children()) vary(child);
  constexpr std::uint64_t steps_held = 12;
  if (!is_scalar(field.tag()) || !random_.chance(1, steps_held)) return;
  std::uint8_t* bytes = last_.data.data() + (field.data() - last_.data.data());
  if (field.tag() == Tag::f32) return store_bytes(bytes, random_.between(-1.0F, 1.0F));
  if (field.tag() == Tag::f64) return store_bytes(bytes, random_.between(-1.0, 1.0));
  const bool has_two_values = field.tag() == Tag::boolean || field.node().enumeration;
  const std::int64_t number = has_two_values                   ? random_.between(0, 1)
                              : is_signed_integer(field.tag()) ? random_.between(-2, 2)
                                                               : random_.between(0, 3);
  std::memcpy(bytes, &number, width_of(field.tag()));
}

}  // namespace steplog::detail
