#pragma once

#include <deque>
#include <iterator>
#include <vector>

#include "session/input/input_loader.hpp"

namespace steplog::detail {

/// The inputs of steps that were discarded, for a source that cannot go back and make them again. Giving
/// these out first means that a run writes the same log however many steps were in flight when its stages
/// stopped.
class ReturnedInputs {
 public:
  [[nodiscard]] bool empty() const { return inputs_.empty(); }

  void take_back(std::vector<Value>&& inputs) {
    inputs_.insert(inputs_.begin(), std::make_move_iterator(inputs.begin()),
                   std::make_move_iterator(inputs.end()));
  }

  /// They belong to the steps from `from` on, so they are dropped if the game goes back any further.
  void rewind(std::uint64_t target, std::uint64_t from) {
    if (target != from) inputs_.clear();
  }

  /// Loads the first of them into `input`. Returns false if there is none.
  bool supply(const InputRef& input) {
    if (inputs_.empty()) return false;
    InputLoader().load(inputs_.front(), input, false);
    inputs_.pop_front();
    return true;
  }

 private:
  std::deque<Value> inputs_;
};

}  // namespace steplog::detail
