#pragma once

#include "capi/boundary.hpp"
#include "steplog/detail/session/erased.hpp"

namespace steplog::detail {

/// A value that C has described. It is hashed, saved and loaded as the like C++ type is.
class Described {
 public:
  /// Throws `Errc::invalid_argument` for a description that makes no sense.
  explicit Described(const steplog_value* value);

  /// These refer to this object.
  [[nodiscard]] StateRef state() const;
  [[nodiscard]] InputRef input();
  /// Does what `state` does, for an object that outlives the call. `check` and `debug` may then look at the
  /// state as the next step begins, if its memory is still in use.
  [[nodiscard]] StateRef lasting_state() const;
  /// Notes how deep the game's stack is as it begins a step.
  void note_caller(const void* frame) { caller_frame_ = frame; }

 private:
  [[nodiscard]] bool is_in_use(const void* memory) const;

  /// This comes first, since a StateRef points to it.
  steplog_value value_;
  const void* caller_frame_ = nullptr;
};

}  // namespace steplog::detail
