#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "session/core.hpp"
#include "session/stages/stage_scheduler.hpp"
#include "steplog/detail/session/build_facts.hpp"

namespace steplog::detail {

/// A Session without the game's types. The C++ class, the C API and the Runner are all thin layers over it,
/// so each call is put together once, here. steplog/session.hpp describes the calls.
///
/// It sends each call to the SessionCore, or to the StageScheduler once the game has added a stage. From then
/// on other threads use the core too, so every call takes the scheduler's lock.
class SessionImpl {
 public:
  /// `mode` holds unless the command has sent a request.
  SessionImpl(Options options, InspectBuild inspect, const RunMode& mode = {},
              FileSystem& files = FileSystem::real());
  SessionImpl(const SessionImpl&) = delete;
  SessionImpl& operator=(const SessionImpl&) = delete;
  ~SessionImpl();

  /// From now on, `start` and `seek` keep an error that is no misuse, and do not throw it. `first` is kept at
  /// once.
  void keep_errors(std::optional<Error> first) {
    keeps_errors_ = true;
    kept_error_ = std::move(first);
  }

  void start(const StateRef& state);
  Plan offer_elapsed(std::uint64_t elapsed_ns);
  /// If it sets `last_call`, the caller must call that just before the step, from the game's own stack frame.
  /// `state` may be null.
  Step begin_step(const InputRef& input, LastCall& last_call, const StateRef* state = nullptr);
  void end_step(const StateRef& state);
  /// `state` may be null.
  Result finish(const StateRef* state = nullptr);
  void set_can_save(bool can_save);
  /// Calls `read` to fill in `value`, unless a replay has it. No lock is held during that call.
  void capture(std::string_view name, const InputRef& value, const std::function<void()>& read);
  void mark(std::string_view name);
  std::optional<Error> save_log(const Path& path);
  /// Only loads the nearest saved state. The caller runs the steps from there to `target`.
  void seek(std::uint64_t target, const StateRef& state);
  void rewind(std::uint64_t target, const StateRef& state);
  void on_draw(DrawFunction draw);

  [[nodiscard]] bool running() const;
  [[nodiscard]] bool recording() const;
  [[nodiscard]] std::optional<Error> error() const;
  [[nodiscard]] std::optional<Result> divergence() const;
  [[nodiscard]] std::optional<std::uint64_t> hash_of(std::uint64_t step) const;
  [[nodiscard]] std::optional<StepHash> last_hash(std::uint64_t first_unconfirmed) const;
  [[nodiscard]] bool replaying() const { return !core_.config().is_live(); }
  [[nodiscard]] const Options& options() const { return core_.config().options; }
  [[nodiscard]] const Clock& clock() const { return core_.clock(); }

  /// Calls `use` under the lock, with the recent steps and the first step that is not complete. Throws
  /// `Errc::misuse`, which names `call`, if none are remembered.
  void use_recent_steps(std::string_view call,
                        const std::function<void(RecentSteps&, std::uint64_t)>& use) const;

  std::shared_ptr<StageWorker> add_stage(std::string_view name, const StateRef& state);
  void remove_stage(std::string_view name);
  std::vector<std::string> stages_to_load();
  void start_stages();
  [[nodiscard]] bool can_begin_step() const;
  void wait_for_stages(std::uint64_t index);
  void stop_stages(const std::function<void()>& join_threads);
  StagedState snapshot();
  void restore(const StagedState& saved);

  /// This is null until a stage is added.
  [[nodiscard]] const std::shared_ptr<StageScheduler>& scheduler() const { return scheduler_; }
  /// The core, with no lock. It is for the Runner and the viewer, whose games have no stages.
  [[nodiscard]] SessionCore& core() { return core_; }

 private:
  [[nodiscard]] std::unique_lock<std::mutex> lock() const {
    return scheduler_ ? scheduler_->lock() : std::unique_lock<std::mutex>();
  }
  /// Returns the scheduler, or throws `Errc::misuse` and names `call`.
  [[nodiscard]] StageScheduler& stages(std::string_view call) const;
  void require_no_stages(std::string_view call) const;
  template <class Work>
  void keeping_errors(const Work& work);

  SessionCore core_;
  bool keeps_errors_ = false;
  std::optional<Error> kept_error_;
  std::shared_ptr<StageScheduler> scheduler_;
};

}  // namespace steplog::detail
