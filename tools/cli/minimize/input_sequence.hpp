#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "cli/game/game.hpp"
#include "log/entry.hpp"

namespace steplog::cli {

/// The input of one step of a recording. It holds only pointers, so a list of these is cheap to cut and copy.
struct InputStep {
  /// Null for the game's default.
  const Value* input = nullptr;
  /// Captures and markers go wherever their step goes. Null if there are none.
  const std::vector<Note>* notes = nullptr;

  friend bool operator==(const InputStep&, const InputStep&) = default;
};
using InputSteps = std::vector<InputStep>;

/// The inputs of a recording. It owns what its InputSteps point to, and can write any list of them as a log
/// to run.
class InputSequence {
 public:
  /// Inputs that equal `default_input` become null.
  InputSequence(const Path& log, const Value& default_input);

  [[nodiscard]] const InputSteps& steps() const { return steps_; }
  [[nodiscard]] std::uint64_t first_index() const { return start_.index; }
  /// Equal values are kept once.
  const Value* keep(const Value& input);

  /// Writes a log with no hashes, and returns a request to run it.
  [[nodiscard]] Request write(const InputSteps& steps, const Path& log) const;

 private:
  Header header_;
  Start start_;
  InputSteps steps_;
  std::set<std::string> watched_;
  std::unordered_multimap<std::uint64_t, Value> inputs_;
  std::deque<std::vector<Note>> notes_;
};

std::size_t count_inputs(const InputSteps& steps);

}  // namespace steplog::cli
