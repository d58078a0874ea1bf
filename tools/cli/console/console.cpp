#include "cli/console/console.hpp"

#include <algorithm>

#include "cli/system/interrupt.hpp"
#include "cli/system/terminal.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

using namespace std::chrono_literals;

bool is_lively_terminal(std::FILE* stream) {
  return is_terminal(stream) && get_environment("TERM") != "dumb";
}

// GitHub's runner obeys "##[" anywhere in a line and "::" at its start, and a recording's text is a
// stranger's. In JSON, these can only be in a string, where the escape means the same.
std::string without_runner_commands(std::string_view text) {
  std::string safe;
  bool line_is_blank = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_command =
        (text[i] == '[' && safe.ends_with("##")) || (line_is_blank && text.substr(i, 2) == "::");
    is_command ? safe += "\\u" + hex(static_cast<unsigned char>(text[i]), 4) : safe += text[i];
    line_is_blank = text[i] == '\n' || (line_is_blank && text[i] == ' ');
  }
  return safe;
}

[[noreturn]] void fail_output() {
  const std::string cause = std::generic_category().message(errno);
  throw_if_interrupted();
  throw Error(Errc::io, "standard output: cannot write: " + cause);
}

}  // namespace

Style output_style() { return {is_lively_terminal(stdout) && !get_environment("NO_COLOR")}; }

std::size_t output_columns() {
  constexpr std::uint64_t widest = 400;
  const std::uint64_t columns = terminal_columns().value_or(80);
  return static_cast<std::size_t>(
      std::min(parse_decimal(get_environment("COLUMNS").value_or("")).value_or(columns), widest));
}

bool in_github_actions() {
  static const bool is_so = get_environment("GITHUB_ACTIONS") == "true";
  return is_so;
}

void print_verbatim(std::FILE* stream, std::string_view text) {
  if (stream != stdout) std::fflush(stdout);
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() && stream == stdout) fail_output();
}

void print(std::string_view text) {
  throw_if_interrupted();
  in_github_actions() ? print_verbatim(stdout, without_runner_commands(text)) : print_verbatim(stdout, text);
}

void flush_output() {
  if (std::fflush(stdout) != 0) fail_output();
}

void print_error_text(std::string_view text) {
  print_verbatim(stderr, in_github_actions() ? without_runner_commands(text) : std::string(text));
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
      enabled_(is_lively_terminal(stderr)),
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
