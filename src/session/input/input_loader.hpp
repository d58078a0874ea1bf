#pragma once

#include "steplog/detail/session/erased.hpp"

namespace steplog::detail {

/// Loads logged inputs and captures into the game's own types, which may have changed since.
class InputLoader {
 public:
  /// Loads `from` into the game's object. A script's values are loosely typed, and may leave fields out.
  /// Throws `Errc::layout_changed` if the value does not fit, or `Errc::invalid_argument` if it is from a
  /// script.
  void load(const Value& from, const InputRef& into, bool from_script) {
    if (signature_ == 0 || into.functions != type_ || from.shape != shape_ ||
        into.functions->read_flat(into.object, from.data) != signature_)
      load_slowly(from, into, from_script);
  }
  /// Whether the names did not fit, so that the fields are taken in their order.
  [[nodiscard]] bool goes_by_position() const { return fit_ == Fit::by_position; }

 private:
  void load_slowly(const Value& from, const InputRef& into, bool from_script);
  void learn(const Value& from, const InputRef& loaded);
  void attempt(const Field& from, const InputRef& into, Fit fit);

  ShapeCache shapes_;
  Loader loader_;
  Fit fit_ = Fit::exact;
  /// The last shape that was loaded slowly, and its signature if the type has that very shape and is flat.
  Buffer shape_;
  const InputRef::Functions* type_ = nullptr;
  std::uint64_t signature_ = 0;
};

}  // namespace steplog::detail
