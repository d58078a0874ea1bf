#pragma once

#include "cli/minimize/input_sequence.hpp"

namespace steplog::cli {

/// Searches for the fewest steps and inputs that still fail. It does not know what failing means: its test
/// decides that.
class Shrinker {
 public:
  /// Returns the number of steps after which the failure came, or nothing if it did not come. Several threads
  /// may call it at once.
  using Test = std::function<std::optional<std::size_t>(const InputSteps&)>;

  /// It runs up to `jobs` tests at once, of candidates that it may come to. The result is the same for any
  /// number.
  Shrinker(InputSequence& sequence, InputSteps failing, const Value& default_input, Test test, unsigned jobs);

  /// Goes on until nothing more can be taken away. If `test` throws, `best` is still good.
  void run();
  [[nodiscard]] const InputSteps& best() const { return best_; }
  /// Some of the results that were the best before, from the longest to the shortest.
  [[nodiscard]] const std::vector<InputSteps>& earlier() const { return earlier_; }

 private:
  using Edit = std::function<void(InputStep&)>;

  bool attempt(InputSteps candidate);
  void test_ahead(std::vector<InputSteps> candidates);
  [[nodiscard]] InputSteps without(std::size_t first, std::size_t count) const;
  /// Returns nothing if the edit changes no step.
  [[nodiscard]] InputSteps edited(std::span<const std::size_t> places, const Edit& edit) const;
  bool drop(std::size_t first, std::size_t count) { return attempt(without(first, count)); }
  void drop_ranges();
  void shorten_waits();
  void edit_where_possible(std::span<const std::size_t> places, const Edit& edit);
  void neutralize_inputs();
  void neutralize_fields();

  InputSequence& sequence_;
  InputSteps best_;
  const Value& default_input_;
  Test test_;
  unsigned jobs_;
  std::vector<std::pair<InputSteps, std::optional<std::size_t>>> tested_ahead_;
  std::vector<InputSteps> earlier_;
  bool improved_ = false;
};

}  // namespace steplog::cli
