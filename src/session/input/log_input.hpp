#pragma once

#include "session/input/file_input.hpp"

namespace steplog::detail {

/// The inputs of a recorded log. It can also move about in the log, by loading the states that are saved
/// there.
class LogInput final : public FileInput {
 public:
  LogInput(std::unique_ptr<LogCursor> cursor, Verifier& verifier, const RunConfig& config);

  std::uint64_t start(std::uint64_t index, CurrentState& state) override;
  [[nodiscard]] bool has_next() const override { return may_go_on() && cursor_->next() != nullptr; }
  SuppliedInput supply(const Step& step, const InputRef& input) override { return load_next(step, input); }
  void take_back(std::uint64_t index, std::vector<Value>&& /*inputs*/) override { cursor_->move_to(index); }
  void rewind(std::uint64_t target, std::uint64_t /*from*/) override { cursor_->move_to(target); }
  [[nodiscard]] LogInput* log() override { return this; }

  /// Loads the last saved state up to step `target`, unless going on from step `current` is nearer. Returns
  /// the step that comes next. From then on, a divergence does not end the run. Throws `Errc::not_loadable`,
  /// or what `restore_state` throws, and the log has then not moved.
  std::uint64_t seek(std::uint64_t target, std::uint64_t current, CurrentState& state);
  /// Goes back to before the start, and returns the first step.
  std::uint64_t restart();
  /// Returns the moment that `start` would begin from. Call it only before the start.
  Start starting_point();
  /// The entry of the latest step to have begun.
  [[nodiscard]] const Entry& current() const { return cursor_->current(); }

 private:
  std::uint64_t jump(std::uint64_t target, std::uint64_t current, CurrentState& state);

  const std::optional<std::uint64_t> start_from_;
  const std::uint64_t max_snapshot_bytes_;
};

}  // namespace steplog::detail
