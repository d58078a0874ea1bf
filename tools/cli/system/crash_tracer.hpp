#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/system/common.hpp"

namespace steplog::cli {

/// An instruction in a program or a shared library.
struct CodeAddress {
  std::string module;
  /// The address as the file's own tables give it, wherever the file was loaded.
  std::uint64_t offset = 0;
};

/// Follows a child process and all that it starts, as a debugger does, to take the stack of the thread that
/// crashes. It changes nothing in them, and needs no help from the game. It works on Linux, if the command
/// was built with libdw.
class CrashTracer {
 public:
  static bool is_available();

  /// The child must not start anything until this has returned. If tracing is not allowed, it runs untraced.
  /// The game is the process that holds the file `game_lock` locked.
  CrashTracer(int child, const Path& game_lock);
  CrashTracer(const CrashTracer&) = delete;
  CrashTracer& operator=(const CrashTracer&) = delete;
  ~CrashTracer();

  /// Waits until the child has ended, which it leaves to be reaped. Returns the stack of the last fatal
  /// signal, or of the game's exit with an error, innermost frame first. It is empty if there was neither.
  std::vector<CodeAddress> finish();

 private:
  struct Work;
  std::unique_ptr<Work> work_;
};

}  // namespace steplog::cli
