#pragma once

#include "run/overlay.hpp"
#include "session/session_impl.hpp"
#include "steplog/run.hpp"

namespace steplog::detail {

/// A game that has handed over its loop, together with its Session. It makes the Session's calls on the
/// game's behalf. `run`, the hosts and the viewer are built on it.
class Runner {
 public:
  Runner(const GameType& type, Options options, RunMode mode);

  SessionImpl& session() { return *session_; }
  AnyGame& game() { return *game_; }
  [[nodiscard]] std::uint64_t index() const { return session_->clock().index(); }

  void step();
  /// In a replay, makes step `target` the next. To go back in a game that cannot load, it makes the game
  /// anew.
  void seek(std::uint64_t target);
  /// Shows `overlay` the present state, if it needs any. `is_first` says that no step has led there.
  void show_state(Overlay& overlay, bool is_first);
  /// Leaves a replay where it is, and records the same game from there to a new log.
  void take_over(const Path& log);

  /// These two finish the Session, print its result unless that is already reported, and return the exit
  /// code.
  int run_to_end();
  int finish();

 private:
  void start(SessionImpl& session);

  const GameType& type_;
  std::unique_ptr<SessionImpl> session_;
  std::unique_ptr<AnyGame> game_;
  CurrentState shown_state_;
  ShapeCache shapes_;
};

/// Prints the error on standard error, and returns its exit code.
int print_error(const Error& error);

}  // namespace steplog::detail
