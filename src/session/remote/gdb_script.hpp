#pragma once

#include <vector>

#include "os/file.hpp"
#include "session/remote/lasting_state.hpp"
#include "session/step_observer.hpp"
#include "value/field_path.hpp"

namespace steplog::detail {

/// The game's side of `steplog debug`. Just before one step, it writes a script that sets gdb's watchpoints
/// on some fields of the state, and then stops in the debugger.
class GdbScript final : public StepObserver {
 public:
  /// If it `is_early`, it stops as soon as the state before `step` is known, and so before any drawing.
  GdbScript(Path file, std::uint64_t step, bool is_early, std::vector<FieldPath> watched)
      : file_(std::move(file)), step_(step), is_early_(is_early), watched_(std::move(watched)) {}

  void step_began(const SessionCore& core, const InputRef& input, const Entry* replayed,
                  LastCall& last_call) override;
  void state_changed(const SessionCore& core) override;

 private:
  void write() const;

  const Path file_;
  const std::uint64_t step_;
  const bool is_early_;
  const std::vector<FieldPath> watched_;
  LastingState state_;
};

}  // namespace steplog::detail
