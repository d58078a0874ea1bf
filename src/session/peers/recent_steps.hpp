#pragma once

#include <map>
#include <memory>

#include "log/header.hpp"
#include "os/file.hpp"
#include "session/step_observer.hpp"
#include "steplog/detail/archive/encoder.hpp"
#include "steplog/peer.hpp"

namespace steplog::detail {

/// What is remembered of one step. Only the hash is kept unless the game has a Peer.
struct RecentStep {
  std::optional<std::uint64_t> hash;
  Value input;
  std::vector<Note> captures;
  /// The hashed fields of the state after it, for as long as there is room.
  std::shared_ptr<Value> state;
  /// Now and then the whole state too, so that a replay can begin with it.
  std::shared_ptr<const Value> keyframe;
};

/// By the index of the step that comes next, so the first state has a place too.
using RecentStepMap = std::map<std::uint64_t, RecentStep>;

/// Remembers the last `Options::recent_steps` steps of the present timeline, for `Session::hash_of` and for
/// Peers. It takes the hash that the recorder or the verifier has worked out, if either has. A step that
/// cannot be hashed or saved is left without that, and the game goes on.
class RecentSteps final : public StepObserver {
 public:
  /// `header` is what a log of this run would have.
  RecentSteps(std::uint32_t count, Header header) : count_(count), header_(std::move(header)) {}

  void run_started(const SessionCore& core) override;
  void step_began(const SessionCore& core, const InputRef& input, const Entry* replayed,
                  LastCall& last_call) override;
  void step_completed(const SessionCore& core, std::uint64_t index, const Entry* replayed) override;
  void rewound(const SessionCore& core) override;

  void capture(const SessionCore& core, std::string_view name, const InputRef& value);
  /// Forgets step `index` and those after it.
  void discard(std::uint64_t index);
  /// Keeps the inputs and the states too, for as long as any result of this call lives. The largest limit
  /// holds.
  [[nodiscard]] std::shared_ptr<void> keep_states(std::uint64_t max_bytes);

  /// Returns the latest hash of a step before `end`.
  [[nodiscard]] std::optional<StepHash> last_hash(std::uint64_t end) const;
  /// Returns null if the step is not remembered.
  [[nodiscard]] const RecentStep* find(std::uint64_t step) const;
  /// Copies the steps from the last keyframe before step `first` up to step `last`, or as many of them as are
  /// remembered. The copies share their states with the originals.
  [[nodiscard]] RecentStepMap copy(std::uint64_t first, std::uint64_t last) const;
  /// Writes such a copy as a log, from its first keyframe on. `marker` goes on the last step. Throws.
  void write_log(const RecentStepMap& steps, const Path& path, const std::string& marker) const;

  /// For a game with stages, whose logs must say so.
  void note_stages() { lasting_notes_.push_back({NoteKind::stages, {}, {}}); }

 private:
  void remember_state(const SessionCore& core, std::uint64_t next_index);
  void release_state(RecentStep& step);

  std::uint32_t count_;
  Header header_;
  RecentStepMap steps_;
  /// What the start of any log needs, such as the values that the game captured as it set itself up.
  std::vector<Note> lasting_notes_;
  std::weak_ptr<void> wish_for_states_;
  std::uint64_t max_bytes_ = 0;
  std::uint64_t bytes_ = 0;
  /// No step before this place in `steps_` has a state.
  std::uint64_t oldest_state_ = 0;
  /// The memory of a state that was let go, for the next to use.
  std::shared_ptr<Value> spare_;
  Encoder encoder_;
};

}  // namespace steplog::detail
