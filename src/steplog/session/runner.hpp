#pragma once

#include "steplog/session/core.hpp"
#include "steplog/session/run.hpp"

namespace steplog::detail {

/// A game that has handed over its loop, together with its Session. `run` and the hosts are built on it.
class Runner {
 public:
  Runner(const GameType& type, Options options, Request request);

  SessionCore& session() { return *session_; }
  AnyGame& game() { return *game_; }
  [[nodiscard]] std::uint64_t index() const { return session_->clock().index(); }

  void step();
  /// In a replay, makes step `target` the next. A game that cannot load is made anew to go back.
  void seek(std::uint64_t target);
  /// Leaves a replay where it is, and records the same game from there to a new log.
  void take_over(const Path& log);

  /// These finish the Session, tell whoever is to know, and return the exit code.
  int run_to_end();
  int finish();

 private:
  void start();

  const GameType& type_;
  std::unique_ptr<SessionCore> session_;
  std::unique_ptr<AnyGame> game_;
};

/// Prints it on standard error, and returns its exit code.
int print_error(const Error& error);

}  // namespace steplog::detail
