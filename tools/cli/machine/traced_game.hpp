#pragma once

#include <map>

#include "cli/game/game.hpp"
#include "cli/machine/tracee.hpp"

namespace steplog::cli {

/// A real run of a game, under ptrace from its start. It can be run up to one of the Session's stops, and is
/// then parked there with all its threads. Nothing is ever changed in this process, so its system calls are
/// made as usual. A ProcessCopy is for making changes.
///
/// One thread must make all the calls. The game and all that it has started end with this object.
class TracedGame final : public Steppable {
 public:
  /// A hardware watchpoint.
  struct Watch {
    /// It must be aligned, and have 1, 2, 4 or 8 bytes.
    Region memory;
    /// Is called just after a thread has written there, and returns whether to go on watching.
    std::function<bool(const Tracee& writer)> on_write;
    /// Is called when a process begins another program, which makes its earlier writes meaningless.
    std::function<void()> on_new_program;
  };

  /// `prepare` may change how the game is started. Throws TraceProblem if tracing is not allowed.
  TracedGame(const Game& game, const Request& request, const std::function<void(Launch&)>& prepare,
             std::optional<Watch> watch = std::nullopt);
  ~TracedGame() override;

  /// Runs it to the Session's next stop, and returns that. Returns nothing if it ends or hangs instead.
  std::optional<TraceStop> run_to_stop();
  /// Stops its other threads too, until it next runs.
  void hold_other_threads();
  [[nodiscard]] bool has_other_threads() const;

  /// The thread that has made the last stop.
  [[nodiscard]] const Tracee& thread() const override { return stepping_; }
  Fate run_instruction(bool is_system_call) override;
  void let_others_run() override;

 private:
  struct Followed {
    bool is_stopped = false;
    /// The signal that it gets when it runs again.
    int signal = 0;
    bool has_watchpoint = false;
  };

  void attach(int child);
  /// Deals with a halt of any thread that is no stop of the Session's. The thread is left stopped.
  void take_halt(const Tracee& tracee, const Halt& halt);
  void resume(const Tracee& tracee, Tracee::Until until = Tracee::Until::signal);
  /// Keeps all threads going until `is_wanted` takes a halt, and returns false if none does.
  bool run_until(const std::function<bool(const Tracee&, const Halt&)>& is_wanted);
  [[nodiscard]] std::vector<Tracee> followed() const;

  const double timeout_seconds_;
  std::optional<Watch> watch_;
  TempFolder folder_;
  const Exchange exchange_{folder_.path()};
  int first_process_ = 0;
  std::map<int, Followed> threads_;
  Tracee stepping_;
  std::optional<Process> process_;
};

}  // namespace steplog::cli
