
#include <nlohmann/json.hpp>

#include "cli/commands/verbs.hpp"
#include "cli/console/console.hpp"
#include "cli/json/value.hpp"
#include "cli/logs/log_summary.hpp"
#include "cli/report/result_json.hpp"

namespace steplog::cli {
namespace {

std::string_view status_of(const LogSummary& summary) {
  return summary.ending.verdict == Verdict::match ? "complete" : to_string(summary.ending.verdict);
}

Json mentions_json(const std::vector<LogSummary::Mention>& mentions, const char* key) {
  Json list = Json::array();
  for (const LogSummary::Mention& mention : mentions) {
    list.push_back({{"step", to_json(mention.step)},
                    {key, mention.count != 0 ? to_json(mention.count) : Json(mention.text)}});
  }
  return list;
}

std::string duration_of(std::uint64_t steps, std::uint32_t steps_per_second) {
  const std::uint64_t seconds = steps / steps_per_second;
  const std::uint64_t tenths = steps % steps_per_second * 10 / steps_per_second;
  return fmt::format("{}:{:02}:{:02}.{}", seconds / 3600, seconds / 60 % 60, seconds % 60, tenths);
}

Json info_json(std::string_view recording, const LogSummary& summary) {
  const Header& header = summary.header;
  return {{"recording", recording},
          {"format_version", summary.format_version},
          {"status", status_of(summary)},
          {"message", summary.ending.message},
          {"game", header.game},
          {"game_version", header.game_version},
          {"clock",
           {{"steps_per_second", header.clock.steps_per_second},
            {"source_frames_per_second", header.clock.source_frames_per_second},
            {"max_catch_up_steps", header.clock.max_catch_up_steps}}},
          {"seed", to_json(header.seed)},
          {"detail", detail_name(header.detail)},
          {"hash_every", header.hash_every},
          {"keyframe_every", header.keyframe_every},
          {"first_step", to_json(summary.first_index)},
          {"steps", to_json(summary.finished_steps)},
          {"unfinished_steps", summary.unfinished_steps},
          {"hashes", to_json(summary.hashes)},
          {"keyframes", summary.keyframes},
          {"bytes", to_json(summary.file_bytes)},
          {"paths", summary.paths},
          {"captures", summary.captures},
          {"watched", summary.watched},
          {"markers", mentions_json(summary.markers, "name")},
          {"dropped_steps", to_json(summary.dropped_steps)},
          {"drops", mentions_json(summary.drops, "steps")},
          {"float_modes", mentions_json(summary.float_modes, "mode")},
          {"tags", header.tags},
          {"content", header.content},
          {"build", header.build},
          {"build_id", header.build_id},
          {"environment", header.environment},
          {"files", header.files},
          {"changes",
           {{"steps_watched", to_json(summary.watched_steps)},
            {"changed_states", to_json(summary.state_change_count)},
            {"changed_inputs", to_json(summary.input_change_count)},
            {"between_steps", mentions_json(summary.state_changes, "summary")},
            {"inputs", mentions_json(summary.input_changes, "summary")}}},
          {"warnings", summary.warnings()}};
}

std::vector<std::string> change_lines(const LogSummary& summary) {
  static constexpr std::size_t max_shown = 5;
  std::vector<std::string> lines;
  const auto add = [&lines](const std::vector<LogSummary::Mention>& first, std::uint64_t count,
                            std::string_view what) {
    const std::size_t shown = std::min(first.size(), max_shown);
    for (std::size_t i = 0; i < shown; ++i) lines.push_back(first[i].text);
    if (count > shown) lines.push_back(fmt::format("and {} {}", counted(count - shown, "more change"), what));
  };
  add(summary.state_changes, summary.state_change_count, "between steps");
  add(summary.input_changes, summary.input_change_count, "of an input");
  if (lines.empty() && summary.watched_steps != 0)
    lines.emplace_back("none between steps, and none of an input after it was logged");
  return lines;
}

std::string info_text(std::string_view recording, const LogSummary& summary) {
  constexpr std::size_t max_mentions = 50;
  const Header& header = summary.header;
  std::string text = printable(recording) + '\n';
  std::string_view last_label;
  const auto row = [&](std::string_view label, std::string_view value) {
    text +=
        fmt::format("  {:<10}{}\n", std::exchange(last_label, label) == label ? "" : label, printable(value));
  };
  const auto pairs = [&](std::string_view label, const Pairs& all) {
    for (const auto& [key, value] : all) row(label, fmt::format("{}: {}", key, value));
  };

  row("status", summary.ending.cause.empty() ? status_of(summary) : summary.ending.cause);
  row("game",
      header.game_version.empty() ? header.game : fmt::format("{} {}", header.game, header.game_version));
  row("clock", describe_clock(header.clock));
  row("seed", std::to_string(header.seed));
  row("steps", summary.finished_steps == 0
                   ? "none"
                   : fmt::format("{}, from {} to {} ({})", summary.finished_steps, summary.first_index,
                                 summary.first_index + summary.finished_steps - 1,
                                 duration_of(summary.finished_steps, header.clock.steps_per_second)));
  if (summary.unfinished_steps != 0) {
    row("steps", fmt::format("step {} has its input and never finished",
                             summary.first_index + summary.finished_steps));
  }
  row("detail",
      fmt::format("{}: {}, {}, {}", detail_name(header.detail), counted(summary.hashes, "hash", "hashes"),
                  counted(summary.paths.size(), "field path"), counted(summary.keyframes, "saved state")));
  row("size", fmt::format("{}, format version {}{}", counted(summary.file_bytes, "byte"),
                          summary.format_version, summary.layout == Layout::live ? ", not compacted" : ""));
  for (const auto& [name, count] : summary.captures)
    row("captures", fmt::format("{}, {}", name, counted(count, "time")));
  for (const std::string& path : summary.watched) row("watched", path);
  for (std::size_t i = 0; i < std::min(summary.markers.size(), max_mentions); ++i) {
    row("markers", fmt::format("step {}: {}", summary.markers[i].step, summary.markers[i].text));
  }
  if (summary.marker_count > max_mentions)
    row("markers", fmt::format("and {} more", summary.marker_count - max_mentions));
  if (summary.dropped_steps != 0)
    row("dropped", fmt::format("{} in all", counted(summary.dropped_steps, "step")));
  for (std::size_t i = 0; i < std::min(summary.drops.size(), max_mentions); ++i) {
    row("dropped", fmt::format("{} before step {}", summary.drops[i].count, summary.drops[i].step));
  }
  pairs("tags", header.tags);
  pairs("content", header.content);
  for (const std::string& line : change_lines(summary)) row("changes", line);
  std::size_t files = 0;
  for (const auto& [name, value] : header.files) {
    const std::optional<std::vector<std::string>> names = names_in_folder(value);
    if (++files <= max_mentions)
      row("files",
          fmt::format("{}: {}", name,
                      names ? "a folder of " + (names->empty() ? "nothing" : listed(*names)) : value));
  }
  if (files > max_mentions) row("files", fmt::format("and {} more", files - max_mentions));
  pairs("machine", header.environment);
  if (!header.build_id.empty()) row("build", "id: " + header.build_id);
  pairs("build", header.build);
  for (const std::string& warning : summary.warnings()) row("warning", warning);
  return text;
}

}  // namespace

void define_info(Command& command) {
  struct Arguments {
    Path recording;
    bool json = false;
    ReadOptions read;
  };
  const auto given = std::make_shared<Arguments>();
  command.path("recording", "The log", given->recording, Need::required);
  command.flag("--json", "Print JSON", given->json);
  command.read_limits(given->read);
  command.examples("  steplog info bug.steplog");
  command.action([given] {
    const LogSummary summary =
        summarize_log(given->recording, given->read, ProgressBar("reading").callback());
    const std::string name = to_utf8(given->recording);
    print(given->json ? json_document(info_json(name, summary)) : info_text(name, summary));
    return summary.ending.verdict == Verdict::incomplete ? 0 : exit_code(summary.ending.verdict);
  });
}

}  // namespace steplog::cli
