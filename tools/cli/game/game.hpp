#pragma once

#include <functional>

#include "cli/system/process.hpp"
#include "cli/system/temp_folder.hpp"
#include "protocol/exchange.hpp"
#include "protocol/messages.hpp"

namespace steplog::cli {

/// A game as the command knows it: a program to start.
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

  [[nodiscard]] bool is_hang() const { return !exit; }
  [[nodiscard]] bool is_crash() const { return exit && !exit->clean(); }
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

/// A game process that is serving a request. It watches the game's progress to notice a hang, and turns the
/// way that the process ended into a verdict. The process is killed when this object is destroyed.
class RunningGame {
 public:
  /// Throws if the game cannot be started.
  RunningGame(Game game, const Request& request, RunHooks hooks = {});

  /// For a request with a channel. Gives nothing if the game ends or hangs instead of answering.
  std::optional<DriveResponse> ask(const DriveCommand& command);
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

/// Starts the game, and waits until it has served the request. A crash or a hang becomes the verdict. It
/// throws only if the game cannot be started or the user interrupts. To replay a log, use a Replay.
GameRun run_game(const Game& game, const Request& request, const RunHooks& hooks = {});

/// Throws `Errc::io` if the log that the game was asked to write could not be written.
void throw_if_recording_failed(const GameRun& run);

/// Returns hooks that report how far a game has come from step `first` towards step `end`.
RunHooks progress_hooks(std::uint64_t first, std::optional<std::uint64_t> end, const OnProgress& on_progress);

/// A request to replay `log`.
Request replay_request(const Path& log);

/// A path that holds for a game that changes its working folder.
std::string path_for_game(const Path& path);

}  // namespace steplog::cli
