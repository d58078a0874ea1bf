#pragma once

#include "cli/minimize/input_sequence.hpp"

namespace steplog::cli {

/// Searches for the fewest steps and inputs that still fail. It does not know what failing means: its test
/// decides that.
class Shrinker {
 public:
  /// Returns the number of steps after which the failure came, or nothing if it did not come.
  using Test = std::function<std::optional<std::size_t>(const InputSteps&)>;

  Shrinker(InputSequence& sequence, InputSteps failing, const Value& default_input, Test test);

  /// Goes on until nothing more can be taken away. If `test` throws, `best` is still good.
  void run();
  [[nodiscard]] const InputSteps& best() const { return best_; }

 private:
  using Edit = std::function<void(InputStep&)>;

  bool attempt(InputSteps candidate);
  bool drop(std::size_t first, std::size_t count);
  void drop_ranges();
  void shorten_waits();
  void edit_where_possible(std::span<const std::size_t> places, const Edit& edit);
  void neutralize_inputs();
  void neutralize_fields();

  InputSequence& sequence_;
  InputSteps best_;
  const Value& default_input_;
  Test test_;
  bool improved_ = false;
};

}  // namespace steplog::cli
