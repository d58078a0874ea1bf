#pragma once

#include <atomic>

namespace steplog::cli {

/// This is thrown when the user asks to stop, and is caught only by `main` and by code that saves its work
/// first. It is not an Error, so that nothing takes it for a verdict.
struct Interrupted {};

/// The signal that asked this process to stop, or 0 if none has.
extern std::atomic<int> interrupting_signal;

/// From here on, Ctrl-C, termination and a closed output make waits throw Interrupted, so that all is cleaned
/// up.
void catch_interrupts();
void throw_if_interrupted();
/// Ends this process as the signal that interrupted it would have.
[[noreturn]] void exit_interrupted();

/// While one lives, waits also throw Interrupted once so many seconds have passed. Only one may live at a
/// time.
class TimeLimit {
 public:
  explicit TimeLimit(double seconds);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();

  /// It is infinite while there is no limit.
  static double seconds_left();
};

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

}  // namespace steplog::cli
