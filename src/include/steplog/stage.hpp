#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "steplog/clock.hpp"
#include "steplog/detail/session/erased.hpp"
#include "steplog/detail/session/staged_state.hpp"

namespace steplog {

namespace detail {
class StageScheduler;
struct StageWorker;
}  // namespace detail

/// One stage of a pipeline, as `Session::add_stage` returns it. The stage's thread calls `begin_step` and
/// `end_step` for each step in turn. Any thread may use a Stage, but only one at a time. A Stage may outlive
/// its Session, and is then given no more steps.
class Stage {
 public:
  /// Waits until the Session has begun step `index`. Then it copies that step's input into `input`, and
  /// returns the step. Returns nothing if the stages are being stopped, if this stage was removed, or if the
  /// Session has finished or failed. Throws `Errc::misuse` if this stage has already ended that step.
  template <class Input>
  std::optional<Step> begin_step(std::uint64_t index, Input& input) {
    return begin_step_erased(index, detail::InputRef::to(input));
  }
  /// Has the log note changes between this stage's steps, as `Session::begin_step` does when it is given the
  /// state. From now on `begin_step` reads the stage's state too, and its input must live until `end_step`.
  /// It has an effect only if every stage asks for it.
  void note_changes();
  /// Copies the stage's state as its result for step `index`. The last stage to do this completes the step.
  /// Throws `Errc::misuse` unless `index` is the next step for this stage; from then on, the Session's waits
  /// throw that error too.
  void end_step(std::uint64_t index);

 private:
  friend class Session;
  Stage(std::shared_ptr<detail::StageScheduler> scheduler, std::shared_ptr<detail::StageWorker> worker)
      : scheduler_(std::move(scheduler)), worker_(std::move(worker)) {}
  std::optional<Step> begin_step_erased(std::uint64_t index, const detail::InputRef& input);

  std::shared_ptr<detail::StageScheduler> scheduler_;
  std::shared_ptr<detail::StageWorker> worker_;
};

/// The states of all stages after one and the same step, as `Session::snapshot` returns them. It is a copy,
/// so it may outlive the Session.
class Snapshot {
 public:
  /// Reads the bytes that `to_bytes` returned. Throws `Errc::damaged` if they are not a whole snapshot, or
  /// `Errc::limit` if it nests too deeply.
  static Snapshot from_bytes(std::span<const std::uint8_t> bytes) {
    return Snapshot(detail::StagedState::decode(bytes));
  }
  /// Returns the snapshot as bytes with a checksum, to keep in a file or to send.
  [[nodiscard]] std::vector<std::uint8_t> to_bytes() const;

  /// Returns the index of the step that comes after the snapshot.
  [[nodiscard]] std::uint64_t index() const { return state_.index; }
  /// Returns the names of the stages that it holds.
  [[nodiscard]] std::vector<std::string> stages() const { return state_.stages(); }

 private:
  friend class Session;
  explicit Snapshot(detail::StagedState state) : state_(std::move(state)) {}

  detail::StagedState state_;
};

}  // namespace steplog
