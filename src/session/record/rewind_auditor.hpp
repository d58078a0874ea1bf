#pragma once

#include <deque>
#include <map>

#include "compare/finding.hpp"
#include "log/live_writer.hpp"

namespace steplog::detail {

/// Checks that a game which goes back in time comes out the same way again. It remembers what the latest
/// steps were given and which hashes they had, so that a step that is run again can be held to its first
/// result. It is filled from the log at the first rewind, and costs nothing before that.
///
/// The LogRecorder owns it and calls it, because a mismatch must be marked in the log before the record of
/// its step is closed.
class RewindAuditor {
 public:
  static constexpr std::size_t max_steps = 4096;

  [[nodiscard]] bool active() const { return !moments_.empty(); }
  /// Whether the state before step `index` is among those that it remembers.
  [[nodiscard]] bool reaches(std::uint64_t index) const { return index - first_ < moments_.size(); }
  /// Remembers the steps around `index` from `log`, in place of any others.
  void read(const LiveWriter& log, std::uint64_t index);
  /// Forgets the results of step `index` and all after it.
  void forget_after(std::uint64_t index);
  void clear() { *this = {}; }

  /// These note what a step is given, before it is done.
  void add_input(std::uint64_t index, const Value& input);
  void add_capture(std::uint64_t index, const Value& value);
  void drop_causes() { causes_.clear(); }

  /// These two return a finding if the state is not what it was the first time. `now` has no hash on an
  /// unhashed step.
  std::optional<Finding> check_restored(std::uint64_t index, const Checkpoint& now,
                                        std::span<const std::string> paths) const;
  std::optional<Finding> add_step(std::uint64_t index, Checkpoint now, std::span<const std::string> paths);

 private:
  struct Causes {
    std::uint64_t input = 0;
    std::uint64_t captured = 0;
  };
  struct Moment {
    /// A digest of all that the step before it was given.
    std::uint64_t cause;
    Checkpoint state;
  };

  /// The first is the moment before step `first_`.
  std::deque<Moment> moments_;
  std::uint64_t first_ = 0;
  std::map<std::uint64_t, Causes> causes_;
};

}  // namespace steplog::detail
