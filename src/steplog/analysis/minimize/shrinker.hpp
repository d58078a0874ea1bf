#pragma once

#include "steplog/analysis/minimize/play.hpp"

namespace steplog::detail {

/// Searches for the fewest moves that still fail. It knows nothing of what failing is.
class Shrinker {
 public:
  /// Says after how many of the moves the failure came, or nothing if it did not.
  using Test = std::function<std::optional<std::size_t>(const Moves&)>;

  Shrinker(Play& play, Moves failing, const Value& default_input, Test test);

  /// Goes on until nothing more can be taken away. If `test` throws, `best` is still good.
  void run();
  [[nodiscard]] const Moves& best() const { return best_; }

 private:
  using Edit = std::function<void(Move&)>;

  bool attempt(Moves candidate);
  bool drop(std::size_t first, std::size_t count);
  void drop_ranges();
  void shorten_waits();
  void edit_where_possible(std::span<const std::size_t> places, const Edit& edit);
  void neutralize_inputs();
  void neutralize_fields();

  Play& play_;
  Moves best_;
  const Value& default_input_;
  Test test_;
  bool improved_ = false;
};

}  // namespace steplog::detail
