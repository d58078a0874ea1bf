#pragma once

#include "cli/console/command.hpp"
#include "cli/console/console.hpp"
#include "cli/corpus/shards.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {

/// Runs the jobs of a verb that gives verdicts, and reports their outcomes. It adds the options that such
/// verbs share, such as `--json`, `--html` and `--jobs`.
class Reporter {
 public:
  void add_options(Command& command);
  void add_shard_option(Command& command);

  /// Runs a job for each of `count` recordings, prints the outcomes, and returns the exit code.
  int run(const std::string& label, std::size_t count,
          const std::function<Outcome(std::size_t, const OnProgress&)>& job);

  /// Prints a report that is already made.
  int show(const Json& report);

  /// Returns the path of the HTML or JUnit report with `suffix` in place of its extension, or an empty path
  /// if there is neither.
  [[nodiscard]] Path folder_beside_report(std::string_view suffix) const;
  [[nodiscard]] bool writes_html() const { return !html_.empty(); }

  unsigned jobs = 0;
  std::optional<Shard> shard;
  bool allow_incomplete = false;

 private:
  /// Writes reports that hold only `error`. Until the paths are checked, it replaces nothing but steplog's
  /// own reports.
  void replace_old_reports(const Error& error) const;
  void print_text(const std::string& text) const;
  [[nodiscard]] int conclude(const Json& report) const;

  bool json_ = false;
  bool may_write_reports_ = false;
  Path junit_;
  Path html_;
};

/// Prints one outcome as text, and returns its exit code.
int print_outcome(const Outcome& outcome);
/// What `--json` prints for a command that failed before it had a result.
void print_error_json(const Error& error);

}  // namespace steplog::cli
