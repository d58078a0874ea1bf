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

 private:
  steplog_value value_;
};

}  // namespace steplog::detail
