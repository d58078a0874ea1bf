#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "session/input/input_loader.hpp"

namespace steplog::detail {

/// The state of one stage after one step. It is a copy, so that the stage can go on.
struct StageCopy {
  std::string stage;
  Value value;
  /// The bytes that the hash takes in for it.
  Buffer hashed;
  std::uint32_t float_mode = 0;
  /// What the game threw while it was copied. It is thrown again at whoever needs the copy, so a recorder
  /// stops and the game goes on.
  std::exception_ptr failure{};
  /// Its hashed fields as a framed value, if the run is judged by common fields.
  Value framed{};

  const StageCopy& whole() const {
    if (failure) std::rethrow_exception(failure);
    return *this;
  }
};
using StageCopies = std::vector<std::shared_ptr<const StageCopy>>;

/// A stage's state and its own input, as it began a step.
struct WatchedStep {
  std::shared_ptr<const StageCopy> state;
  InputRef input;
  Value first_input;
};

/// What the library keeps for one stage. The scheduler's mutex guards `next` and `settled`. The rest belongs
/// to the thread that runs the stage.
struct StageWorker {
  std::string name;
  StateRef state;
  std::atomic<bool> is_removed = false;
  /// The step that the stage has to end next.
  std::uint64_t next = 0;
  /// Its state after the last complete step, or as it was added if no step has been completed since.
  std::shared_ptr<const StageCopy> settled;
  bool notes_changes = false;
  /// Whether it has fetched an input since it last ended a step.
  bool is_in_step = false;
  /// This is set while it is in a step that it watches for changes.
  std::optional<WatchedStep> watched;
  bool keeps_framed_copies = false;
  Encoder encoder;
  HashStream stream;
  InputLoader input_loader;

  std::shared_ptr<const StageCopy> copy_state();
  Value copy_input(const InputRef& input);
};

/// Returns "stage 'audio'", for messages.
std::string stage_called(std::string_view name);

/// The stages of a Session, and their states after the last complete step. It shows those as one state: a
/// structure with a member for each stage, which hashes as a C++ structure of them would. It has no lock and
/// never waits.
class StageSet {
 public:
  /// Throws `Errc::invalid_argument` for a name that is empty, taken, or unfit for a field path.
  std::shared_ptr<StageWorker> add(std::string_view name, const StateRef& state, bool keeps_framed_copies);
  /// Throws `Errc::invalid_argument` for an unknown name, and `Errc::misuse` for the only stage.
  void remove(std::string_view name);
  [[nodiscard]] const std::vector<std::shared_ptr<StageWorker>>& workers() const { return workers_; }

  /// The first step that is not complete.
  [[nodiscard]] std::uint64_t next_to_complete() const { return next_to_complete_; }
  /// Has `state` show these copies, of the stages as they began that step, until the step is completed.
  void show(const StageCopies& as_begun);
  /// Takes `copies`, one for each worker in order, as the result of that step.
  void complete(StageCopies copies);
  /// Takes the present state of every stage as its state before step `index`.
  void settle(std::uint64_t index);

  /// The state after the last complete step. It refers to this object. Loading it loads the stages.
  [[nodiscard]] StateRef state();
  /// The floating-point modes that those states were computed in, combined.
  [[nodiscard]] std::uint32_t float_mode() const;

 private:
  void load(Loader& loader, const Field& saved, Fit fit, std::uint64_t budget_bytes);

  std::vector<std::shared_ptr<StageWorker>> workers_;
  std::uint64_t next_to_complete_ = 0;
  StageCopies complete_;
};

}  // namespace steplog::detail
