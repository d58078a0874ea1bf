#pragma once

#include "cli/game/game.hpp"

namespace steplog::cli {

/// Says how to start a game for tracing, and which of its steps to trace. Unlike the rest of this folder, it
/// can be used on any platform.
struct StepRun {
  Game game;
  Request request;
  /// May change how the game is started.
  std::function<void(Launch&)> prepare{};
  /// Whether the game's `main` runs twice, of which the second run counts.
  bool runs_twice = false;

  /// The first step to trace. With none, the set-up is traced.
  std::optional<std::uint64_t> first{};
  /// The step after the last. For the set-up, that is the first step of the log.
  std::uint64_t end = 0;
  /// Whether to begin as the step before the first ends, and so take in what the game does between the two.
  bool begins_early = false;
  /// Whether it takes so long to get to the first step that the game is not run again to see what wrote a
  /// variable.
  bool is_far = false;

  /// "step 61", "steps 56 to 63" or "the set-up".
  [[nodiscard]] std::string subject() const {
    if (!first) return "the set-up";
    return *first + 1 == end ? fmt::format("step {}", *first)
                             : fmt::format("one of steps {} to {}", *first, end - 1);
  }
};

}  // namespace steplog::cli
