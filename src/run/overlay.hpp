#pragma once

#include <deque>

#include "run/stamp.hpp"

namespace steplog::detail {

/// Draws stamps and scopes over the pictures of a run. It is shown the state after each step that a picture
/// needs, so what it draws belongs to that picture, even if a stage of the game has run ahead.
class Overlay {
 public:
  /// How many steps a scope shows, of which the last is the picture's own.
  static constexpr std::size_t scope_steps = 120;

  explicit Overlay(std::span<const Stamp> stamps);

  /// How many states it needs for a picture: none, the picture's own, or those of a whole scope.
  [[nodiscard]] std::size_t states_needed() const;
  /// Takes the state after `step`, or with no step the first. Unless that step follows the last one that it
  /// was shown, the scopes begin anew. Returns the paths that the state lacks.
  std::vector<FieldPath> take(std::optional<std::uint64_t> step, const Field& state);
  /// A box that would cover another is moved down, and one that would leave the picture is moved in.
  void draw(Image& image) const;

 private:
  struct Shown {
    Stamp stamp;
    std::string text{};
    /// For a scope. A NaN stands for a step on which the field was no number.
    std::deque<double> values{};
  };

  std::vector<Shown> shown_;
  std::optional<std::uint64_t> step_;
};

}  // namespace steplog::detail
