#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "cli/game/game.hpp"
#include "log/reader.hpp"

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
  InputSequence(const Path& log, Value default_input);

  [[nodiscard]] const InputSteps& steps() const { return steps_; }
  [[nodiscard]] std::uint64_t first_index() const { return start_.index; }
  /// Returns the steps of any log from its position up to step `end`.
  InputSteps read(LogReader& log, std::uint64_t end);
  [[nodiscard]] const Start& start() const { return start_; }
  /// Has the logs that it writes begin with another moment.
  void start_from(Start start) { start_ = std::move(start); }
  /// Equal values are kept once.
  const Value* keep(const Value& input);

  /// Writes a log with no hashes, and returns a request to run it.
  [[nodiscard]] Request write(const InputSteps& steps, const Path& log) const;

 private:
  Header header_;
  Start start_;
  Value default_input_;
  InputSteps steps_;
  std::set<std::string> watched_;
  std::unordered_multimap<std::uint64_t, Value> inputs_;
  std::deque<std::vector<Note>> notes_;
};

std::size_t count_inputs(const InputSteps& steps);

}  // namespace steplog::cli
