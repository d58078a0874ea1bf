#pragma once

#include <memory>

#include "os/channel.hpp"
#include "protocol/messages.hpp"
#include "session/input/input_source.hpp"
#include "session/input/returned_inputs.hpp"
#include "session/step_observer.hpp"

namespace steplog::detail {

/// The source of inputs for a game that the command steps, as `steplog drive` and `steplog frames` do. It
/// holds the game at the beginning of a step and serves commands there. At that point the input's type is
/// known and the clock has not moved, so it works in any game's loop. It is also an observer, to keep the
/// latest state for the command.
///
/// A step that is ordered without an input takes one from the followed source, which is a log or the default
/// inputs.
class DriveServer final : public InputSource, public StepObserver {
 public:
  DriveServer(int descriptor, std::shared_ptr<InputSource> followed)
      : channel_(descriptor), followed_(std::move(followed)) {}

  std::uint64_t start(std::uint64_t index, CurrentState& state) override {
    return followed_->start(index, state);
  }
  [[nodiscard]] bool has_next() const override { return !ended_; }
  void await_step(SessionCore& core, const InputRef& input) override;
  SuppliedInput supply(const Step& step, const InputRef& input) override;
  bool load_capture(std::string_view name, const InputRef& into, bool in_step) override {
    return followed_->load_capture(name, into, in_step);
  }
  void take_back(std::uint64_t index, std::vector<Value>&& inputs) override;
  void rewind(std::uint64_t target, std::uint64_t from) override;
  [[nodiscard]] LogInput* log() override { return followed_->log(); }

  void state_changed(const SessionCore& core) override;

 private:
  void obey(const DriveCommand& command, const SessionCore& core, const InputRef& input,
            DriveResponse& response);

  Channel channel_;
  std::shared_ptr<InputSource> followed_;
  ReturnedInputs returned_;
  InputLoader loader_;
  /// The input that the steps in hand were ordered with. It is empty if they had none.
  Value input_;
  std::uint64_t steps_left_ = 0;
  bool owes_response_ = false;
  bool ended_ = false;

  std::uint64_t next_index_ = 0;
  std::uint64_t hash_ = 0;
  Value state_;
};

}  // namespace steplog::detail
