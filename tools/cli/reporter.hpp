#pragma once

#include "command.hpp"
#include "console.hpp"
#include "steplog/analysis/shards.hpp"

namespace steplog::cli {

/// The options and the output that the verbs with verdicts share.
class Reporter {
 public:
  void add_options(Command& command);

  /// Runs a job for each of `count` recordings, prints the outcomes, and returns the exit code.
  int run(const std::string& label, std::size_t count,
          const std::function<Outcome(std::size_t, const OnProgress&)>& job);

  /// Prints a report that is already made.
  int show(const Json& report);

  /// Beside the HTML or JUnit report; empty if there is neither.
  [[nodiscard]] Path folder_beside_report(std::string_view suffix) const;
  [[nodiscard]] bool writes_html() const { return !html_.empty(); }

  unsigned jobs = 0;
  std::optional<Shard> shard;
  bool allow_incomplete = false;

 private:
  void check_outputs() const;
  void print_result(const Json& result) const;
  [[nodiscard]] int conclude(const Json& report) const;

  bool json_ = false;
  Path junit_;
  Path html_;
};

/// Prints one outcome as text, and returns its exit code.
int print_outcome(const Outcome& outcome);
/// What `--json` prints for a command that failed before it had a result.
void print_error_json(const Error& error);

}  // namespace steplog::cli
