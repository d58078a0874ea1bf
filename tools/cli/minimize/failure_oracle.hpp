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
  /// For a crash, the game's own frames. Two crashes are the same only if these are.
  std::vector<SourceLine> stack{};

  /// Whether `other` is the same failure. If this one has fields, the other must share one of them.
  [[nodiscard]] bool is_like(const Failure& other) const;
};

/// One run of some inputs.
struct Attempt {
  /// Nothing if the run did not fail.
  std::optional<Failure> failure;
  Reply reply;
  /// The reference crashed, hung or quit before the last step.
  bool reference_stopped = false;
};

/// Runs some inputs, and says whether and how they fail. A failure is a crash or a hang of the game. With a
/// `reference` it is instead a divergence between the two builds. With a `command` it is that the command
/// fails on the game's log.
class FailureOracle {
 public:
  FailureOracle(Game game, std::optional<Game> reference, std::string command)
      : game_(std::move(game)), reference_(std::move(reference)), command_(std::move(command)) {}

  /// The run's own log is written to `log` if `keep_log` is set, and also if the oracle needs it. Several
  /// threads may call this at once.
  [[nodiscard]] Attempt run(Request request, const Path& log, bool keep_log) const;

  /// Runs only the command, on a log that is there already.
  [[nodiscard]] std::optional<Failure> command_failure(const Path& log) const;

  void set_timeout(double seconds) { game_.timeout_seconds = seconds; }
  /// Spares the cost of tracing, once it is known that the failure has no stack.
  void stop_tracing() { traces_ = false; }

 private:
  [[nodiscard]] RunHooks hooks() const { return traces_ ? tracing_hooks() : RunHooks(); }
  [[nodiscard]] std::optional<Failure> divergence(const Path& log) const;

  Game game_;
  std::optional<Game> reference_;
  std::string command_;
  bool traces_ = true;
};

}  // namespace steplog::cli
