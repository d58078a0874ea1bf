#pragma once

#include <set>

#include "cli/logs/reading.hpp"
#include "compare/finding.hpp"

namespace steplog::cli {

/// What a log holds, found by reading all of it.
struct LogSummary {
  static constexpr std::size_t max_listed = 1000;

  /// A marker, a change of float mode, or a number of dropped steps, and the step that it belongs to.
  struct Mention {
    std::uint64_t step;
    std::string text;
    std::uint64_t count = 0;
  };

  std::uint32_t format_version = 0;
  Header header;
  Layout layout = Layout::live;
  Ending ending;
  std::uint64_t file_bytes = 0;
  std::uint64_t first_index = 0;
  std::uint64_t finished_steps = 0;
  std::uint64_t unfinished_steps = 0;
  std::uint64_t hashes = 0;
  std::uint64_t keyframes = 0;
  std::uint64_t dropped_steps = 0;
  bool hash_changes = false;
  /// As the first step began. `float_modes` has the changes after that.
  std::string first_float_mode;
  std::vector<std::string> paths;
  /// Every name here is cut at `max_path_bytes`.
  std::map<std::string, std::uint64_t> captures;
  std::set<std::string> watched;
  std::uint64_t marker_count = 0;
  /// The first `max_listed` of each.
  std::vector<Mention> markers, drops, float_modes;
  /// How many steps were watched for changes, and how many had each kind.
  std::uint64_t watched_steps = 0, state_change_count = 0, input_change_count = 0;
  /// The first `max_changes` of each, as sentences.
  static constexpr std::size_t max_changes = 20;
  std::vector<Mention> state_changes, input_changes;
  /// The notes after the last step that a replay would not make again.
  std::vector<Note> last_remarks;

  /// The index after the last input.
  [[nodiscard]] std::uint64_t end_index() const { return first_index + finished_steps + unfinished_steps; }
  [[nodiscard]] std::vector<std::string> warnings() const;
};

/// Reads a whole log. Throws if the file has no readable header; any later damage shows in `ending`.
LogSummary summarize_log(const Path& path, const ReadOptions& options = {},
                         const OnProgress& on_progress = {});

}  // namespace steplog::cli
