#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "cli/report/text.hpp"

namespace steplog::cli {

/// Colors only for a terminal, and not under NO_COLOR.
Style output_style();
/// How wide a picture in text should be.
std::size_t output_columns();

bool in_github_actions();

/// Throws `Errc::io` if standard output cannot be written, so that a full disk is no success. In GitHub
/// Actions, this and `print_error_text` escape whatever the runner would take for a command.
void print(std::string_view text);
void flush_output();
void print_error_text(std::string_view text);
/// Prints text that is meant to hold commands for the runner.
void print_verbatim(std::FILE* stream, std::string_view text);
/// Each as one printable line, on standard output or on standard error.
void print_lines(const std::vector<std::string>& lines);
void print_remarks(const std::vector<std::string>& lines);

/// A bar on standard error. It shows only on a terminal, and only once the work has proved long.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(double done);
  void relabel(std::string label) { label_ = std::move(label); }
  /// Makes way for other output.
  void clear();
  OnProgress callback() {
    return [this](double done) { show(done); };
  }

 private:
  std::string label_;
  bool enabled_;
  bool shown_ = false;
  std::size_t turn_ = 0;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace steplog::cli
