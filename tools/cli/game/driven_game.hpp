#pragma once

#include "cli/game/game.hpp"

namespace steplog::cli {

/// A game that moves only when it is told to, and can be taken back to any step that it has been at.
///
/// The game records all the while. To go back, it is started again and replays that, so it need not be
/// able to load, and is in just the state that plain steps give.
class DrivenGame {
 public:
  struct Setup {
    Game game;
    /// The log to follow until a step is given an input.
    Path replay{};
    std::optional<std::uint64_t> seed{};
    /// Whether `finish` must give a log from the very start, which rules out jumping to keyframes.
    bool keeps_log = false;
  };

  /// Starts the game. The constructor and the calls below throw an Error if the game refuses a command, and
  /// nothing has changed then. They also throw if the game ends instead of answering, and `ending` then says
  /// how.
  explicit DrivenGame(Setup setup);
  DriveResponse step(std::uint64_t count, const Value& input);
  DriveResponse seek(std::uint64_t target);
  DriveResponse ask(const DriveCommand& command);
  /// Returns the state that the game is in.
  DriveResponse state();
  /// Returns the input of the step that has led to that state.
  [[nodiscard]] Value last_input() const;
  Image frame(int width, int height, const View& view);

  [[nodiscard]] const std::optional<GameRun>& ending() const { return ending_; }
  /// Ends the game, and gives the log of all its steps up to where it is.
  Path finish();

 private:
  struct Known {
    Path log;
    std::uint64_t first;
    std::uint64_t end;
  };

  void launch(std::uint64_t near_step);
  void remember(const Path& log);
  void stop();

  Setup setup_;
  TempFolder folder_;
  /// The timeline. Each log goes on from some step of the one before, and overrules its rest.
  std::vector<Known> logs_;
  unsigned launches_ = 0;
  Path recording_;
  std::optional<RunningGame> game_;
  std::optional<GameRun> ending_;
  std::uint64_t first_index_ = 0;
  std::uint64_t index_ = 0;
  /// Where the log that the game follows ends. Nothing once it follows none.
  std::optional<std::uint64_t> followed_end_;
};

}  // namespace steplog::cli
