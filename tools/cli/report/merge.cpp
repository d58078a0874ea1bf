#include "cli/report/merge.hpp"

#include <set>

#include "cli/files/text_file.hpp"
#include "cli/json/members.hpp"
#include "cli/report/groups.hpp"
#include "cli/report/markup.hpp"
#include "cli/report/result_json.hpp"

namespace steplog::cli {
namespace {

Json read_report(const Path& file) {
  const std::string text = read_text_file(file, 1024 * mebibyte);
  try {
    Json report = parse_json(text);
    if (report.at("results").empty() && !report.contains("shard"))
      reject(fmt::format("its run failed: {}", report.value("message", "it has no results")));
    if (report.contains("groups")) add_groups(report);
    // Rendering reads every key that any form needs.
    junit_report(report, false);
    html_report(report);
    return report;
  } catch (const Json::exception& error) {
    reject(fmt::format("{}: not a report from steplog --json: {}", to_utf8(file), error.what()));
  } catch (const Error& error) {
    reject(fmt::format("{}: {}", to_utf8(file), error.what()));
  }
}

struct ShardSet {
  Json whole;  // What all its shards say alike.
  std::set<std::uint64_t> indexes;
  std::uint64_t results = 0;

  void add(const Path& file, Json shard, std::size_t result_count) {
    Members members(shard);
    const std::uint64_t index =
        members.number("index", std::nullopt, 1, members.number("count", std::nullopt, 1));
    shard.erase("index");
    if (!indexes.empty() && shard != whole)
      reject(fmt::format("{}: a shard of another corpus, or of another split, than those before it",
                         to_utf8(file)));
    if (!indexes.insert(index).second)
      reject(fmt::format("{}: shard {} is given twice", to_utf8(file), index));
    whole = std::move(shard);
    results += result_count;
  }

  void require_all() const {
    if (indexes.empty()) return;
    std::uint64_t missing = 1;
    while (indexes.contains(missing)) ++missing;
    const std::uint64_t count = whole_number(whole.at("count")).value_or(0);
    if (missing <= count)
      reject(
          fmt::format("shard {}/{} is missing; there are {} of {}", missing, count, indexes.size(), count));
    if (whole_number(whole.value("recordings", Json())) != results)
      reject("the shards do not have a result for every recording");
  }
};

}  // namespace

void add_shard(const Shard& shard, Json& report) {
  report["shard"] = {{"index", shard.index},
                     {"count", shard.count},
                     {"corpus", shard.corpus},
                     {"recordings", shard.corpus_size}};
  if (report.at("results").empty()) report["verdict"] = to_string(Verdict::match);
}

Json merge_reports(const std::vector<Path>& files) {
  Json results = Json::array();
  ShardSet shards;
  for (const Path& file : files) {
    const Json report = read_report(file);
    if (report.contains("shard")) shards.add(file, report.at("shard"), report.at("results").size());
    results.insert(results.end(), report.at("results").begin(), report.at("results").end());
  }
  shards.require_all();
  const bool is_from_triage =
      !results.empty() && std::all_of(results.begin(), results.end(),
                                      [](const Json& result) { return result.contains("symptom"); });
  Json merged = report_json(std::move(results));
  if (is_from_triage) add_groups(merged);
  return merged;
}

}  // namespace steplog::cli
