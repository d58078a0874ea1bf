#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/game/game.hpp"

namespace steplog::cli {

/// One way in which a run fails.
struct Failure {
  enum class Kind { crash, hang, divergence, command };

  Kind kind;
  /// What tells two failures of one kind apart, such as the signal and the last words of a crash.
  std::string signature;
  /// For a divergence, the general paths of the fields that differ.
  std::vector<FieldPath> fields;
  std::optional<std::uint64_t> step;
  /// What happens, for a person.
  std::string description;

  /// Whether `other` is the same failure. If this one has fields, the other must share one of them.
  [[nodiscard]] bool is_like(const Failure& other) const;
};

/// Runs some inputs, and says whether and how they fail. A failure is a crash or a hang of the game. With a
/// `reference` it is instead a divergence between the two builds. With a `command` it is that the command
/// fails on the game's log.
class FailureOracle {
 public:
  FailureOracle(Game game, std::optional<Game> reference, std::string command)
      : game_(std::move(game)), reference_(std::move(reference)), command_(std::move(command)) {}

  /// Returns nothing if the run does not fail. With `keep_log`, the run's own log is at `log()` afterwards.
  std::optional<Failure> run(Request request, bool keep_log);

  [[nodiscard]] Path log() const { return folder_ / "run.steplog"; }
  /// The reply to the latest request.
  [[nodiscard]] const Reply& last_reply() const { return last_.reply; }
  void set_timeout(double seconds) { game_.timeout_seconds = seconds; }

 private:
  [[nodiscard]] std::optional<Failure> divergence() const;
  [[nodiscard]] std::optional<Failure> command_failure() const;

  Game game_;
  std::optional<Game> reference_;
  std::string command_;
  TempFolder folder_;
  GameRun last_;
};

}  // namespace steplog::cli
