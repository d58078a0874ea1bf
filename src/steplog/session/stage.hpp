#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "steplog/clock/clock.hpp"
#include "steplog/session/erased.hpp"
#include "steplog/session/staged_state.hpp"

namespace steplog {

namespace detail {
class Pipeline;
struct Worker;
}  // namespace detail

/// One stage of a pipeline, from `Session::add_stage`. One thread uses it at a time, and that may be any.
/// Once its Session is gone, it is given no more steps.
class Stage {
 public:
  /// Waits until the Session has begun step `index`, and copies that step's input. Gives nothing if the
  /// stages are being stopped, or the Session has finished or failed.
  template <class Input>
  std::optional<Step> begin_step(std::uint64_t index, Input& input) {
    return begin_step_erased(index, detail::InputRef::to(input));
  }
  /// Hands in the stage's state, as it is now, for step `index`. The last stage to do so completes the step.
  /// Throws `Errc::misuse` for any index but the stage's next, and so does the Session from then on.
  void end_step(std::uint64_t index);

 private:
  friend class Session;
  Stage(std::shared_ptr<detail::Pipeline> pipeline, std::shared_ptr<detail::Worker> worker)
      : pipeline_(std::move(pipeline)), worker_(std::move(worker)) {}
  std::optional<Step> begin_step_erased(std::uint64_t index, const detail::InputRef& input);

  std::shared_ptr<detail::Pipeline> pipeline_;
  std::shared_ptr<detail::Worker> worker_;
};

/// The states of all stages, each as it was after one and the same step.
class Snapshot {
 public:
  /// Reads what `to_bytes` gave. Throws `Errc::damaged` or `Errc::limit`.
  static Snapshot from_bytes(std::span<const std::uint8_t> bytes) {
    return Snapshot(detail::StagedState::decode(bytes));
  }
  [[nodiscard]] std::vector<std::uint8_t> to_bytes() const;

  /// The step that comes next.
  [[nodiscard]] std::uint64_t index() const { return state_.index; }
  [[nodiscard]] std::vector<std::string> stages() const { return state_.stages(); }

 private:
  friend class Session;
  explicit Snapshot(detail::StagedState state) : state_(std::move(state)) {}

  detail::StagedState state_;
};

}  // namespace steplog
