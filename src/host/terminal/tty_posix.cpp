#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "host/terminal/tty.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

// The second screen, no cursor, no wrapping, and reports of the mouse and of focus; and the reverse.
constexpr std::string_view enter_codes = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1003h\x1b[?1006h\x1b[?1004h";
constexpr std::string_view leave_codes =
    "\x1b[0m\x1b[?1004l\x1b[?1006l\x1b[?1003l\x1b[?7h\x1b[?25h\x1b[?1049l";

constexpr std::array handled_signals{SIGINT,  SIGTERM, SIGHUP,  SIGTSTP, SIGCONT, SIGQUIT,
                                     SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP,
                                     SIGSYS,  SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

// Signal handlers need all this, so it cannot live in the object.
termios cooked_mode;
std::array<struct sigaction, handled_signals.size()> earlier_actions;
std::array<char, 65536> handler_stack;  // A stack overflow leaves no other.
std::atomic<bool> is_raw = false;
std::atomic<bool> was_interrupted = false;
std::atomic<bool> was_resumed = false;

void write_all(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void enter_raw() {
  termios raw = cooked_mode;
  raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | IEXTEN);
  raw.c_iflag &= ~static_cast<tcflag_t>(IXON | ICRNL);
  raw.c_cc[VMIN] = 0;
  raw.c_cc[VTIME] = 0;
  is_raw = true;
  ::tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  write_all(enter_codes);
}

void leave_raw() {
  if (!is_raw.exchange(false)) return;
  write_all(leave_codes);
  ::tcflush(STDIN_FILENO, TCIFLUSH);
  ::tcsetattr(STDIN_FILENO, TCSANOW, &cooked_mode);
}

void on_signal(int number, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  if (number == SIGCONT) {
    if (!was_interrupted) enter_raw();
    was_resumed = true;
  } else {
    leave_raw();
    const bool is_request = number == SIGINT || number == SIGTERM || number == SIGHUP;
    if (number == SIGTSTP) {
      ::raise(SIGSTOP);
    } else if (!is_request || was_interrupted.exchange(true)) {
      // Whoever handled it before gets it next. A fault comes again by itself, with its address intact.
      const auto* at = std::find(handled_signals.begin(), handled_signals.end(), number);
      ::sigaction(number, &earlier_actions[static_cast<std::size_t>(at - handled_signals.begin())], nullptr);
      if (info->si_code <= 0 || (number != SIGSEGV && number != SIGBUS)) ::raise(number);
    }
  }
  errno = saved_errno;
}

void take_signals() {
  stack_t stack{};
  ::sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) != 0) {
    stack = {};
    stack.ss_sp = handler_stack.data();
    stack.ss_size = handler_stack.size();
    ::sigaltstack(&stack, nullptr);
  }
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (std::size_t i = 0; i < handled_signals.size(); ++i) {
    const int number = handled_signals[i];
    ::sigaction(number, nullptr, &earlier_actions[i]);
    // One that the game ignores or uses is its own affair, unless it is a crash.
    const bool is_crash =
        number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL || number == SIGABRT;
    if (earlier_actions[i].sa_handler == SIG_DFL || is_crash) ::sigaction(number, &action, nullptr);
  }
}

}  // namespace

Tty::Tty() {
  if (::isatty(STDOUT_FILENO) == 0 || ::tcgetattr(STDIN_FILENO, &cooked_mode) != 0) {
    throw Error(Errc::io,
                "standard input and output are not a terminal; to check a log with neither, add --headless");
  }
  was_interrupted = false;
  [[maybe_unused]] static const int registered = std::atexit(leave_raw);
  take_signals();
  enter_raw();
}

Tty::~Tty() {
  leave_raw();
  for (std::size_t i = 0; i < handled_signals.size(); ++i)
    ::sigaction(handled_signals[i], &earlier_actions[i], nullptr);
}

std::string Tty::read() {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (!is_raw || ::poll(&input, 1, 0) <= 0) return {};
  if ((input.revents & (POLLHUP | POLLERR)) != 0) was_interrupted = true;
  std::array<char, 4096> bytes;
  const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
  return {bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

void Tty::write(std::string_view bytes) {
  if (is_raw) write_all(bytes);
}

Tty::Size Tty::size() {
  constexpr int largest = 2000;
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return {80, 24};
  return {std::min<int>(size.ws_col, largest), std::min<int>(size.ws_row, largest)};
}

bool Tty::interrupted() { return was_interrupted; }
bool Tty::take_resumed() { return was_resumed.exchange(false); }

}  // namespace steplog::detail
