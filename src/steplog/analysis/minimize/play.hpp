#pragma once

#include <deque>

#include "steplog/analysis/outcome.hpp"

namespace steplog::detail {

/// The inputs of a recording, in a form that is cheap to cut and copy.
struct Move {
  /// Null for the game's default.
  const Value* input = nullptr;
  /// Captures and markers go wherever their step goes. Null if there are none.
  const std::vector<Note>* notes = nullptr;
};
using Moves = std::vector<Move>;

/// Owns what Moves point to, and what comes before them in a log.
class Play {
 public:
  /// Inputs that equal `default_input` become null.
  Play(const Path& log, const Value& default_input);

  [[nodiscard]] const Moves& moves() const { return moves_; }
  [[nodiscard]] std::uint64_t first_index() const { return start_.index; }
  /// Equal values are kept once.
  const Value* keep(const Value& input);

  /// Writes a log with no hashes, and returns a request to run it.
  [[nodiscard]] Request write(const Moves& moves, const Path& log) const;

 private:
  Header header_;
  Start start_;
  Moves moves_;
  std::unordered_multimap<std::uint64_t, Value> inputs_;
  std::deque<std::vector<Note>> notes_;
};

std::size_t count_inputs(const Moves& moves);

}  // namespace steplog::detail
