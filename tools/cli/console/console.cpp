#include "cli/console/console.hpp"

#include <unistd.h>
#if __has_include(<sys/ioctl.h>)
#include <sys/ioctl.h>
#endif

#include <algorithm>

#include "cli/system/interrupt.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

using namespace std::chrono_literals;

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && get_environment("TERM") != "dumb"; }

[[noreturn]] void fail_output() {
  const std::string cause = std::generic_category().message(errno);
  throw_if_interrupted();
  throw Error(Errc::io, "standard output: cannot write: " + cause);
}

}  // namespace

Style output_style() { return {is_terminal(STDOUT_FILENO) && !get_environment("NO_COLOR")}; }

std::size_t output_columns() {
  constexpr std::uint64_t widest = 400;
  std::uint64_t columns = 80;
#ifdef TIOCGWINSZ
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0) columns = size.ws_col;
#endif
  return static_cast<std::size_t>(
      std::min(parse_decimal(get_environment("COLUMNS").value_or("")).value_or(columns), widest));
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_output();
}

void flush_output() {
  if (std::fflush(stdout) != 0) fail_output();
}

void print_error_text(std::string_view text) {
  std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_lines(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) print(printable(line) + '\n');
}

void print_remarks(const std::vector<std::string>& lines) {
  flush_output();
  for (const std::string& line : lines) print_error_text("steplog: " + printable(line) + '\n');
}

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      enabled_(is_terminal(STDERR_FILENO)),
      due_(std::chrono::steady_clock::now() + 300ms) {}

void ProgressBar::show(double done) {
  if (!enabled_ || std::chrono::steady_clock::now() < due_) return;
  due_ = std::chrono::steady_clock::now() + 100ms;
  constexpr std::size_t width = 30;
  std::string bar(width, '.');
  std::string percent;
  if (done < 0) {
    bar[turn_++ % width] = '#';
  } else {
    std::fill_n(bar.begin(), static_cast<std::size_t>(std::min(done, 1.0) * width), '#');
    percent = fmt::format(" {:3.0f}%", std::min(done, 1.0) * 100);
  }
  print_error_text(fmt::format("\r{} [{}]{}\x1b[K", label_, bar, percent));
  shown_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(shown_, false)) print_error_text("\r\x1b[K");
}

}  // namespace steplog::cli
