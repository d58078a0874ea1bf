#include "steplog/report/info.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace steplog::detail {
namespace {

std::string_view status_of(const Survey& survey) {
  return survey.ending.verdict == Verdict::match ? "complete" : to_string(survey.ending.verdict);
}

Json mentions_json(const std::vector<Survey::Mention>& mentions, const char* key) {
  Json list = Json::array();
  for (const Survey::Mention& mention : mentions) {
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

}  // namespace

Json info_json(std::string_view recording, const Survey& survey) {
  const Header& header = survey.header;
  return {{"recording", recording},
          {"format_version", format_version},
          {"status", status_of(survey)},
          {"message", survey.ending.message},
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
          {"first_step", to_json(survey.first_index)},
          {"steps", to_json(survey.finished_steps)},
          {"unfinished_steps", survey.unfinished_steps},
          {"hashes", to_json(survey.hashes)},
          {"keyframes", survey.keyframes},
          {"bytes", to_json(survey.file_bytes)},
          {"paths", survey.paths},
          {"captures", survey.captures},
          {"watched", survey.watched},
          {"markers", mentions_json(survey.markers, "name")},
          {"dropped_steps", to_json(survey.dropped_steps)},
          {"drops", mentions_json(survey.drops, "steps")},
          {"float_modes", mentions_json(survey.float_modes, "mode")},
          {"tags", header.tags},
          {"content", header.content},
          {"build", header.build},
          {"warnings", survey.warnings()}};
}

std::string info_text(std::string_view recording, const Survey& survey) {
  constexpr std::size_t max_mentions = 50;
  const Header& header = survey.header;
  std::string text = printable(recording) + '\n';
  std::string_view last_label;
  const auto row = [&](std::string_view label, std::string_view value) {
    text +=
        fmt::format("  {:<10}{}\n", std::exchange(last_label, label) == label ? "" : label, printable(value));
  };
  const auto pairs = [&](std::string_view label, const Pairs& all) {
    for (const auto& [key, value] : all) row(label, cat(key, ": ", value));
  };

  row("status",
      survey.ending.message.empty() ? status_of(survey) : survey.ending.message.substr(recording.size() + 2));
  row("game", cat(header.game, header.game_version.empty() ? "" : " ", header.game_version));
  row("clock", describe_clock(header.clock));
  row("seed", cat(header.seed));
  row("steps", survey.finished_steps == 0
                   ? "none"
                   : cat(survey.finished_steps, ", from ", survey.first_index, " to ",
                         survey.first_index + survey.finished_steps - 1, " (",
                         duration_of(survey.finished_steps, header.clock.steps_per_second), ')'));
  if (survey.unfinished_steps != 0) {
    row("steps",
        cat("step ", survey.first_index + survey.finished_steps, " has its input and never finished"));
  }
  row("detail",
      cat(detail_name(header.detail), ": ", counted(survey.hashes, "hash", "hashes"), ", ",
          counted(survey.paths.size(), "field path"), ", ", counted(survey.keyframes, "saved state")));
  row("size", cat(counted(survey.file_bytes, "byte"), ", format version ", format_version,
                  survey.layout == Layout::live ? ", not compacted" : ""));
  for (const auto& [name, count] : survey.captures) row("captures", cat(name, ", ", counted(count, "time")));
  for (const std::string& path : survey.watched) row("watched", path);
  for (std::size_t i = 0; i < std::min(survey.markers.size(), max_mentions); ++i) {
    row("markers", cat("step ", survey.markers[i].step, ": ", survey.markers[i].text));
  }
  if (survey.marker_count > max_mentions)
    row("markers", cat("and ", survey.marker_count - max_mentions, " more"));
  if (survey.dropped_steps != 0) row("dropped", cat(counted(survey.dropped_steps, "step"), " in all"));
  for (std::size_t i = 0; i < std::min(survey.drops.size(), max_mentions); ++i) {
    row("dropped", cat(survey.drops[i].count, " before step ", survey.drops[i].step));
  }
  pairs("tags", header.tags);
  pairs("content", header.content);
  pairs("build", header.build);
  for (const std::string& warning : survey.warnings()) row("warning", warning);
  return text;
}

}  // namespace steplog::detail
