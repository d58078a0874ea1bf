#pragma once

#include <functional>

#include "steplog/driver/process.hpp"
#include "steplog/session/protocol.hpp"

namespace steplog::detail {

/// A game as the command line knows it: something to start.
struct Game {
  /// As the user wrote it.
  std::string command;
  /// How long it may go without finishing a step. 0 is for ever.
  double timeout_seconds = 60;
};

/// How a game died, or hung.
struct Death {
  /// Nothing if it had to be killed.
  std::optional<Exit> exit;
  /// The step that it was in, or that came next.
  std::optional<std::uint64_t> step;
  bool inside_step = false;
  std::string error_output;
};

/// All that is known after a game has served a request, or has failed to.
struct GameRun {
  /// Its finding takes in crashes and hangs too.
  Reply reply;
  std::optional<Death> death;
};

struct RunHooks {
  /// May change how the game is started.
  std::function<void(Launch&, const Exchange&)> prepare{};
  std::function<void(const Progress&)> on_progress{};
};

/// A launch that hands the game the request in `exchange`, and nothing else that steplog would act on.
Launch prepare_launch(const Game& game, const Request& request, const Exchange& exchange);

/// A game that is serving a request.
class RunningGame {
 public:
  /// Throws if the game cannot be started.
  RunningGame(Game game, const Request& request, RunHooks hooks = {});

  /// For a request with a channel. Gives nothing if the game ends or hangs instead of answering.
  std::optional<Answer> ask(const Order& order);
  /// Waits for its end.
  GameRun finish();

 private:
  void wait();

  Game game_;
  RunHooks hooks_;
  bool records_;
  TempFolder folder_;
  Exchange exchange_{folder_.path()};
  std::optional<Process> process_;
  Death death_;
};

/// Throws only if the game cannot be started.
GameRun run_game(const Game& game, const Request& request, const RunHooks& hooks = {});

/// A request to replay `log`.
Request replay_request(const Path& log);

/// A path that holds for a game that changes its working folder.
std::string path_for_game(const Path& path);

}  // namespace steplog::detail
