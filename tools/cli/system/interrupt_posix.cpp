#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "cli/system/interrupt.hpp"

namespace steplog::cli {

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int number) { interrupting_signal = number; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);  // A second Ctrl-C does not wait for the first.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    ::sigaction(number, nullptr, &before);
    if (number != SIGHUP || before.sa_handler != SIG_IGN) ::sigaction(number, &action, nullptr);
  }
  // A reader that has gone, as `head` does, stops the command in the same orderly way.
  action.sa_flags = 0;
  ::sigaction(SIGPIPE, &action, nullptr);
  // If this is inherited as ignored, the exit status of every game is thrown away.
  std::signal(SIGCHLD, SIG_DFL);
}

void exit_interrupted() {
  std::fflush(nullptr);
  std::signal(interrupting_signal, SIG_DFL);
  std::raise(interrupting_signal);
  std::_Exit(128 + interrupting_signal);
}

}  // namespace steplog::cli
