#pragma once

#include <functional>

#include "cli/files/temp_folder.hpp"
#include "cli/symbols/call_sites.hpp"
#include "cli/system/process.hpp"
#include "protocol/exchange.hpp"
#include "protocol/messages.hpp"

namespace steplog::cli {

/// A log that has more steps than this is long: it is worth some care not to replay it often.
inline constexpr std::uint64_t long_log_steps = 2000;

/// A game as the command knows it: a program to start.
struct Game {
  /// As the user wrote it.
  std::string command;
  /// How long it may go without finishing a step. 0 is for ever.
  double timeout_seconds = 60;
  /// This goes with every request to it.
  LayoutOptions layout{};
  /// The folder with its debug files, if it was stripped and they are not beside it.
  std::string debug_files{};
};

/// How a game died, or hung.
struct Death {
  /// Nothing if it had to be killed.
  std::optional<Exit> exit;
  /// The step that it was in, or that came next.
  std::optional<std::uint64_t> step;
  bool inside_step = false;
  std::string output;
  std::string error_output;
  /// The game's own frames at its crash, innermost first. It is known only if the run was traced.
  std::vector<SourceLine> stack;

  /// A shell that started the game reports a signal as an exit code above 128, and Windows as a negative one.
  [[nodiscard]] bool is_by_signal() const {
    return exit && (exit->signal != 0 || exit->code > 128 || exit->code < 0);
  }
  [[nodiscard]] bool is_hang() const { return !exit; }
  [[nodiscard]] bool is_crash() const { return exit && !exit->clean(); }
};

/// All that is known after a game has served a request, or has failed to.
struct GameRun {
  /// Its finding takes in crashes and hangs too.
  Reply reply;
  std::optional<Death> death;
  /// Whether the process ended with exit code 0.
  bool exited_cleanly = false;
};

struct RunHooks {
  /// May change how the game is started.
  std::function<void(Launch&, const Exchange&)> prepare{};
  std::function<void(const Progress&)> on_progress{};
};

/// A launch that hands the game the request in `exchange`, and nothing else that steplog would act on.
Launch prepare_launch(const Game& game, Request request, const Exchange& exchange);

/// Returns how far a game has come, as it has written that to `exchange`.
Progress read_progress(const Exchange& exchange);

/// A game process that is serving a request. It watches the game's progress to notice a hang, and turns the
/// way that the process ended into a verdict. The process is killed when this object is destroyed.
class RunningGame {
 public:
  /// Throws if the game cannot be started.
  RunningGame(Game game, const Request& request, RunHooks hooks = {});
  RunningGame(const RunningGame&) = delete;
  RunningGame& operator=(const RunningGame&) = delete;
  ~RunningGame() { end_process(); }

  /// The process that has taken the request, which a launcher may have started.
  [[nodiscard]] std::optional<int> process_id() const;
  /// For a request with a channel. Gives nothing if the game ends or hangs instead of answering.
  std::optional<DriveResponse> ask(const DriveCommand& command);
  /// Waits for its end. Throws NoRoom if the game could not reply because the temporary folder is full.
  GameRun finish();

 private:
  void wait();
  void end_process();
  [[nodiscard]] double time_allowed(bool is_closing) const;

  Game game_;
  RunHooks hooks_;
  Path record_;
  TempFolder folder_;
  Exchange exchange_{folder_.path()};
  std::optional<Process> process_;
  Death death_;
};

/// Starts the game, and waits until it has served the request. A crash or a hang becomes the verdict. It
/// throws only if the game cannot be started, the temporary folder is full, or the user interrupts. To replay
/// a log, use a Replay.
GameRun run_game(const Game& game, const Request& request, const RunHooks& hooks = {});

/// Returns hooks under which a crash has its stack.
RunHooks tracing_hooks();

/// If the game died of a signal in `run`, or exited with an error inside a step, gives it the request again
/// under a tracer, and adds the stack to its death. The first run is never traced, because tracing changes
/// its timing and stops some sanitizers.
void add_stack(const Game& game, Request request, GameRun& run);

/// Throws `Errc::io` if the log that the game was asked to write could not be written.
void throw_if_recording_failed(const GameRun& run);

/// Returns hooks that report how far a game has come from step `first` towards step `end`.
RunHooks progress_hooks(std::uint64_t first, std::optional<std::uint64_t> end, const OnProgress& on_progress);

/// A request to replay `log`.
Request replay_request(const Path& log);

/// A path that holds for a game that changes its working folder.
std::string path_for_game(const Path& path);

}  // namespace steplog::cli
