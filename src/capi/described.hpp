#pragma once

#include "capi/tables.hpp"
#include "steplog/detail/session/erased.hpp"

namespace steplog::detail {

/// Returns a copy of the caller's struct, which may be from an older or a newer header.
steplog_value whole_value(const steplog_value* theirs);

/// A value that C has described. It is hashed, saved and loaded as the like C++ type is.
class Described {
 public:
  /// Throws `Errc::invalid_argument` for a description that makes no sense. `cache` must outlive it.
  Described(const steplog_value* value, TableCache& cache);

  /// These refer to this object.
  [[nodiscard]] StateRef state() const;
  [[nodiscard]] InputRef input();
  /// Does what `state` does, for an object that outlives the call. `check` and `debug` may then look at the
  /// state as the next step begins, if its memory is still in use.
  [[nodiscard]] StateRef lasting_state() const;
  /// Notes how deep the game's stack is as it begins a step.
  void note_caller(const void* frame) { caller_frame_ = frame; }

 private:
  struct Walker;

  [[nodiscard]] bool is_in_use(const void* memory) const;

  steplog_value value_;
  TableCache* cache_;
  std::shared_ptr<const TableSet> tables_;
  const void* caller_frame_ = nullptr;
};

}  // namespace steplog::detail
