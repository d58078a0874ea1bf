#pragma once

#include <functional>
#include <optional>

#include "cli/game/game.hpp"
#include "log/reader.hpp"
#include "run/overlay.hpp"

namespace steplog::cli {

/// Which picture of a replay to draw.
struct Shot {
  /// The picture shows the state after this step, or the first state if there is no step.
  std::optional<std::uint64_t> step;
  int width = 640;
  int height = 480;
  View view{};
  std::vector<Stamp> stamps{};
};

struct Drawn {
  Image image;
  /// How the replay went up to there.
  Finding replay;
};

/// Replays one log in one game, to get what the log does not hold: a verdict, the state at a step, a new log
/// or a frame. The verbs go through this class instead of writing requests themselves.
///
/// The first group of calls changes the settings, and can be chained. Each call of the second group starts a
/// fresh process, so one Replay can be used many times and from many threads. A crash or a hang becomes the
/// verdict. Unless a call says otherwise, it throws only if the game cannot be started or the user
/// interrupts.
class Replay {
 public:
  using Launcher = std::function<GameRun(const Request&)>;

  Replay(Game game, Path log);

  /// Begins from the last saved state up to `step`, if the game can load.
  Replay& from(std::uint64_t step);
  /// Stops before `step`. With no step, it runs to the end of the log.
  Replay& until(std::optional<std::uint64_t> step);
  /// Goes on past a divergence.
  Replay& keep_going();
  /// Asks for the state where the run stops, which is after the first step that differs unless it keeps
  /// going.
  Replay& with_state();
  /// Asks for the stack if the game crashes, which takes a second run.
  Replay& with_stack();
  /// Reports how far the game has come from step `first` towards step `end`.
  Replay& with_progress(std::uint64_t first, std::optional<std::uint64_t> end, const OnProgress& on_progress);
  /// Starts the game in some other way, as `check` does to pin its conditions.
  Replay& launched_by(Launcher launcher);
  /// Gives access to the settings that are seldom needed.
  Request& request() { return request_; }

  /// Replays the log, and checks every hash.
  [[nodiscard]] GameRun run() const;
  /// Replays up to `step`. The reply has the state before that step. If the game diverged earlier, it has the
  /// state there instead, and if the game died it has none.
  [[nodiscard]] Reply state_before(std::uint64_t step) const;
  /// Replays past any divergence, and has the game record what it does to `new_log`. Throws `Errc::io` if
  /// that log cannot be written.
  [[nodiscard]] GameRun write_log(const Path& new_log) const;
  /// Replays up to the shot's step, and draws. It uses none of the settings. With `after_another`, the step
  /// before is drawn first, so that whatever the game keeps from frame to frame is in use. Throws if the game
  /// cannot get there or cannot draw.
  [[nodiscard]] Drawn draw(const Shot& shot, bool after_another = false) const;

 private:
  Game game_;
  Path log_;
  Request request_;
  RunHooks hooks_;
  Launcher launcher_;
  bool wants_stack_ = false;
};

/// Returns a Replay that passes the limits in `read` on to the game.
Replay replay_in(const Game& game, const Path& recording, const ReadOptions& read);

/// The moment just before a step of a log, with its state.
struct Moment : Start {
  /// Whether the state has only its hashed fields, because the game could not save there.
  bool is_partial = false;
  /// What the log could not confirm about the state, as sentences for a person.
  std::vector<std::string> doubts{};
};

/// Returns the moment just before step `index` of a log, and moves the log there.
///
/// With a game, it replays up to there and checks the steps on the way. If the log has no hash of that
/// moment, it goes on to the next hash. If only that last hash differs, the result has the game's state but
/// no hash. Without a game, it returns the last saved state up to there, whose `index` says which that is.
/// Throws if the log has no such step, or if the game diverges earlier.
Moment moment_before(LogReader& log, std::uint64_t index, const std::optional<Game>& game,
                     const OnProgress& on_progress = {});

}  // namespace steplog::cli
