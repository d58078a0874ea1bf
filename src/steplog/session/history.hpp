#pragma once

#include <deque>
#include <map>

#include "steplog/base/finding.hpp"
#include "steplog/log/reader.hpp"

namespace steplog::detail {

/// What the latest steps were given and what came of them, so that a step that is run again after a rewind
/// can be held to its first result. It is filled from the log at the first rewind, and costs nothing before.
class History {
 public:
  static constexpr std::size_t max_steps = 4096;

  [[nodiscard]] bool active() const { return !moments_.empty(); }
  /// Whether the state before step `index` is among those kept.
  [[nodiscard]] bool reaches(std::uint64_t index) const { return index - first_ < moments_.size(); }
  void read(LogReader& log, std::uint64_t index);
  void forget_after(std::uint64_t index);
  void clear() { *this = {}; }

  /// For a step that is not yet done.
  void add_input(std::uint64_t index, const Value& input);
  void add_capture(std::uint64_t index, const Value& value);
  void drop_causes() { causes_.clear(); }

  /// These give a finding if the state is not what it was before. `now` has no hash on an unhashed step.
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
