#pragma once

#include "session/input/file_input.hpp"
#include "session/input/returned_inputs.hpp"

namespace steplog::detail {

/// The inputs of a script, which the command has compiled to a log with no hashes. A script only goes
/// forwards, even if the game rewinds. If the run is to be longer than the script, default inputs follow it.
class ScriptInput final : public FileInput {
 public:
  ScriptInput(std::unique_ptr<LogCursor> cursor, Verifier& verifier, const RunMode& mode)
      : FileInput(std::move(cursor), verifier, mode), has_fixed_length_(mode.stop_before.has_value()) {}

  std::uint64_t start(std::uint64_t index, CurrentState& /*state*/) override {
    cursor_->note_started();
    return index;
  }
  [[nodiscard]] bool has_next() const override {
    return may_go_on() && (cursor_->next() != nullptr || !returned_.empty() || has_fixed_length_);
  }
  SuppliedInput supply(const Step& step, const InputRef& input) override {
    return returned_.supply(input) ? SuppliedInput() : load_next(step, input);
  }
  void take_back(std::uint64_t /*index*/, std::vector<Value>&& inputs) override {
    returned_.take_back(std::move(inputs));
  }
  void rewind(std::uint64_t target, std::uint64_t from) override { returned_.rewind(target, from); }

 private:
  const bool has_fixed_length_;
  ReturnedInputs returned_;
};

}  // namespace steplog::detail
