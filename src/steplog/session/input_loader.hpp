#pragma once

#include "steplog/session/erased.hpp"

namespace steplog::detail {

/// Loads logged inputs and captures into the game's own types, which may have changed since.
class InputLoader {
 public:
  /// Throws `Errc::layout_changed`, or `Errc::invalid_argument` for a script.
  void load(const Value& from, const InputRef& into, bool from_script) {
    if (signature_ == 0 || into.functions != type_ || from.shape != shape_ ||
        into.functions->read_flat(into.object, from.data) != signature_)
      load_slowly(from, into, from_script);
  }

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

/// Restores a saved state, by its names or else by the order of its fields.
void restore_state(const Value& from, const StateRef& into, std::uint64_t max_snapshot_bytes);

/// Makes up the inputs of `steplog record --random`.
class RandomInput {
 public:
  explicit RandomInput(std::uint64_t seed);

  void next(const InputRef& into);

 private:
  void vary(const Field& field);

  Random random_;
  Value last_;
  Encoder encoder_;
  ShapeCache shapes_;
  InputLoader loader_;
};

}  // namespace steplog::detail
