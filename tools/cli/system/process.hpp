#pragma once

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/system/crash_tracer.hpp"
#include "os/channel.hpp"

namespace steplog::cli {

/// The file of this process's program, or nothing if that is not known.
Path own_program();

/// How many games this process can watch at once, within its limits on open files and on address space.
unsigned affordable_jobs();

/// The descriptor by which a child knows its end of a channel: `Channel::inherited`, unless the limit on open
/// files is lower.
int child_channel_descriptor();

/// How to start a process.
struct Launch {
  std::vector<std::string> words;
  /// Added to this process's own. A variable with no value is removed.
  std::map<std::string, std::optional<std::string>> environment{};
  /// Whether it gets one end of a Channel, as `child_channel_descriptor`.
  bool with_channel = false;
  /// Whether a CrashTracer follows it.
  bool traced = false;
  /// The file whose lock tells the tracer which of the processes is the game.
  Path game_lock{};
  /// Is given the child's id before that starts its program, so that it can attach to it. Whoever does so
  /// must keep the child going, and its output is discarded. This is for Linux only.
  std::function<void(int)> attach{};
  /// Gives it this process's terminal, and leaves Ctrl-C to it.
  bool interactive = false;
  /// Turns off address randomization, where that is allowed.
  bool fixed_addresses = false;
  /// Confines it to one of the CPUs that this process may use, where its threads take turns as regularly as
  /// can be had.
  std::optional<unsigned> only_cpu{};
};

/// How a process ended.
struct Exit {
  int code = 0;
  /// 0 unless a signal ended the process.
  int signal = 0;

  [[nodiscard]] bool clean() const { return code == 0 && signal == 0; }
  [[nodiscard]] bool is_abort() const;
  /// Whether it was killed outright, which leaves no stack.
  [[nodiscard]] bool is_kill() const;
  /// "signal 11 (SIGSEGV)" or "exit code 3".
  [[nodiscard]] std::string describe() const;
};

/// A running program, with no input. The ends of its output and of its error output are kept.
/// Neither it nor its children outlive this object.
class Process {
 public:
  /// Throws `Errc::io` if the program cannot be started.
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Gives nothing if it is still running after `patience`, or as soon as `has_message`.
  std::optional<Exit> wait(std::chrono::milliseconds patience);
  Exit wait_for_exit();
  [[nodiscard]] const std::string& output() const { return outputs_[0]; }
  [[nodiscard]] const std::string& error_output() const { return outputs_[1]; }
  /// Once a traced process has ended, the stack of its crash.
  [[nodiscard]] const std::vector<CodeAddress>& stack() const { return stack_; }
  /// Empty if it has none, or has closed its end.
  std::optional<Channel>& channel() { return channel_; }
  [[nodiscard]] bool has_message() const { return has_message_; }

 private:
  struct Handles;

  /// `stream` is 0 for the output, and 1 for the error output.
  void keep_output(std::size_t stream, std::string_view more);

  std::unique_ptr<Handles> handles_;
  std::array<std::string, 2> outputs_;
  std::vector<CodeAddress> stack_;
  std::optional<Channel> channel_;
  bool has_message_ = false;
};

}  // namespace steplog::cli
