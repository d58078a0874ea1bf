#pragma once

#include <optional>
#include <vector>

#include "session/remote/lasting_state.hpp"
#include "session/remote/located_state.hpp"
#include "session/step_observer.hpp"

namespace steplog::detail {

/// Finds out, by their addresses, what some fields were called before one step.
///
/// A report names a field as it is after the step, but `steplog debug` must find it before the step. The
/// two paths differ if the step adds or removes an earlier element of a linked list, or of a list of
/// pointers.
class FieldMoves final : public StepObserver {
 public:
  FieldMoves(std::uint64_t step, std::vector<FieldPath> paths) : step_(step), paths_(std::move(paths)) {}

  void step_began(const SessionCore& core, const InputRef& input, const Entry* replayed,
                  LastCall& last_call) override;
  void step_completed(const SessionCore& core, std::uint64_t index, const Entry* replayed) override;
  void state_changed(const SessionCore& core) override;

  /// The paths that were asked for. Once the step has run, those that it moved are as they were before it.
  [[nodiscard]] const std::vector<FieldPath>& paths() const { return paths_; }

 private:
  const std::uint64_t step_;
  std::vector<FieldPath> paths_;
  LastingState state_;
  std::optional<LocatedState> before_;
};

}  // namespace steplog::detail
