#include "steplog/session/input_loader.hpp"

namespace steplog::detail {

void InputLoader::attempt(const Field& from, const InputRef& into, Fit fit) {
  constexpr std::uint64_t budget_bytes = 16 * max_input_bytes;
  into.functions->reset(into.object);
  into.functions->load(into.object, loader_, from, fit, budget_bytes);
}

void InputLoader::learn(const Value& from, const InputRef& loaded) {
  const std::uint64_t signature = loaded.functions->write_flat(loaded.object, nullptr);
  if (signature == 0 || (loaded.functions == type_ && from.shape == shape_)) return;
  Encoder encoder;
  Value own;
  loaded.functions->encode(loaded.object, encoder, own, Encoder::Fields::all);
  shape_ = from.shape;
  type_ = loaded.functions;
  signature_ = own.shape == shape_ ? signature : 0;
}

void InputLoader::load_slowly(const Value& from, const InputRef& into, bool from_script) {
  const Field root = shapes_.open(from);
  if (from_script)
    return root.tag() == Tag::null ? into.functions->reset(into.object) : attempt(root, into, Fit::script);
  // The fit that worked is kept, so that a changed type costs one exception and not one a step.
  while (true) {
    try {
      attempt(root, into, fit_);
      return learn(from, into);
    } catch (const Error& error) {
      if (error.code() != Errc::layout_changed || fit_ == Fit::recorded) throw;
      fit_ = fit_ == Fit::exact ? Fit::by_position : Fit::recorded;
    }
  }
}

void restore_state(const Value& from, const StateRef& into, std::uint64_t max_snapshot_bytes) {
  const Tree tree(from);
  const auto attempt = [&](Fit fit) {
    Loader loader;
    into.load(const_cast<void*>(into.object), loader, tree.root(), fit, 2 * max_snapshot_bytes);
  };
  try {
    attempt(Fit::exact);
  } catch (const Error& by_name) {
    if (by_name.code() != Errc::layout_changed) throw;
    try {
      attempt(Fit::by_position);
    } catch (const Error&) {
      throw by_name;  // NOLINT(misc-throw-by-value-catch-by-reference): it is the clearer of the two
    }
  }
}

// The game seeds its own generator with the same number, and must not see its draws come back as inputs.
RandomInput::RandomInput(std::uint64_t seed) : random_(~seed) {}

void RandomInput::next(const InputRef& into) {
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
void RandomInput::vary(const Field& field) {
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
