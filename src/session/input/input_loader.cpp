#include "session/input/input_loader.hpp"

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

}  // namespace steplog::detail
