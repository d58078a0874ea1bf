#pragma once

#include "command.hpp"
#include "console.hpp"

namespace steplog::cli {

/// The options and the output that the verbs with verdicts share.
class Reporter {
 public:
  void add_options(Command& command);

  /// Runs a job for each of `count` recordings, prints the outcomes, and returns the exit code.
  int run(const std::string& label, std::size_t count,
          const std::function<Outcome(std::size_t, const OnProgress&)>& job);

  unsigned jobs = 0;
  bool allow_incomplete = false;

 private:
  bool json_ = false;
};

/// Prints one outcome as text, and returns its exit code.
int print_outcome(const Outcome& outcome);
/// What `--json` prints for a command that failed before it had a result.
void print_error_json(const Error& error);

}  // namespace steplog::cli
