#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "steplog/base/channel.hpp"
#include "steplog/base/file.hpp"

namespace steplog::detail {

/// Thrown, and never caught below `main`, when the user asks to stop. It is no Error, so that nothing
/// takes it for a verdict.
struct Interrupted {};

/// 0 until then.
extern std::atomic<int> interrupting_signal;

/// From here on, Ctrl-C and termination make waits throw Interrupted, so that all is cleaned up.
void catch_interrupts();
void throw_if_interrupted();
/// Ends this process as the signal that interrupted it would have.
[[noreturn]] void exit_interrupted();

/// While one lives, an interrupt that has come is held back, so that work can be saved.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();

 private:
  int signal_;
};

/// The file of this process's program, or nothing if that is not known.
Path own_program();

/// How many cores this process may run on.
unsigned usable_cores();

struct Launch {
  std::vector<std::string> words;
  /// Added to this process's own. A variable with no value is removed.
  std::map<std::string, std::optional<std::string>> environment{};
  /// Whether it gets one end of a Channel, as descriptor `Channel::inherited`.
  bool with_channel = false;
  /// A file for its standard output.
  Path output{};
  /// Gives it this process's terminal, and leaves Ctrl-C to it.
  bool interactive = false;
  /// Turns off address randomization, where that is allowed.
  bool fixed_addresses = false;
  /// Confines it to one of the `usable_cores`, where its threads take turns as regularly as can be had.
  std::optional<unsigned> only_cpu{};
};

struct Exit {
  int code = 0;
  /// 0 unless a signal ended the process.
  int signal = 0;

  [[nodiscard]] bool clean() const { return code == 0 && signal == 0; }
  [[nodiscard]] bool is_abort() const;
  /// "signal 11 (SIGSEGV)" or "exit code 3".
  [[nodiscard]] std::string describe() const;
};

/// A running program, with no input, its output discarded, and the end of its error output kept.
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
  [[nodiscard]] const std::string& error_output() const { return error_output_; }
  /// Empty if it has none, or has closed its end.
  std::optional<Channel>& channel() { return channel_; }
  [[nodiscard]] bool has_message() const { return has_message_; }

 private:
  struct Handles;

  void keep_error_output(std::string_view more);

  std::unique_ptr<Handles> handles_;
  std::string error_output_;
  std::optional<Channel> channel_;
  bool has_message_ = false;
};

/// A private folder that is removed with all in it.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace steplog::detail
