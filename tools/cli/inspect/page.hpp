#pragma once

#include "cli/inspect/sample.hpp"
#include "cli/logs/log_summary.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {

/// All that a page shows.
struct Inspection {
  std::vector<LogSummary> logs;
  /// The verdict on the replay, or on the two logs. One log without a game has none.
  std::optional<Outcome> outcome;
  /// The first and the last moment of the timeline.
  std::uint64_t origin = 0;
  std::uint64_t end = 0;
  Moments wanted{};
  std::vector<SampledRun> runs;
  std::vector<std::string> notes;
  /// The command that made the page, without its step and its output.
  std::string command;
};

struct Page {
  std::string html;
  /// The moments that it has room for.
  Moments held;
};

/// Throws `Errc::limit` if not even the center fits into `max_bytes`.
Page make_page(const Inspection& inspection, std::uint64_t max_bytes);

}  // namespace steplog::cli
