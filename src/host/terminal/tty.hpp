#pragma once

#include <string>
#include <string_view>

namespace steplog::detail {

/// Keeps the process's terminal in raw mode, on its alternate screen, for as long as it exists. The terminal
/// is restored on destruction, on `exit`, on a crash, and on any signal that ends or suspends the process.
class Tty {
 public:
  struct Size {
    int columns;
    int rows;
  };

  /// Throws `Errc::io` unless standard input and output are a terminal.
  Tty();
  Tty(const Tty&) = delete;
  Tty& operator=(const Tty&) = delete;
  ~Tty();

  /// What has been typed. It never waits.
  static std::string read();
  static void write(std::string_view bytes);
  /// 80 by 24 if the terminal does not say.
  static Size size();
  /// Whether Ctrl-C, a termination or a hang-up has come. A second one ends the process at once.
  static bool interrupted();
  /// Whether the process has been suspended and continued since the last call, which clears the screen.
  static bool take_resumed();
};

}  // namespace steplog::detail
