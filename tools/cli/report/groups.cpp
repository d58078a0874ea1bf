#include "cli/report/groups.hpp"

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "cli/report/line_json.hpp"
#include "cli/report/result_json.hpp"

namespace steplog::cli {
namespace {

using Results = std::vector<const Json*>;

// Sets of results that grow together. Results that are given one label are in one set.
class Partition {
 public:
  explicit Partition(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  void label(std::size_t result, const Json& label) {
    join(result, first_with_label_.try_emplace(json_text(label), result).first->second);
  }
  void join(std::size_t a, std::size_t b) { parents_[set_of(a)] = set_of(b); }
  std::size_t set_of(std::size_t result) {
    while (parents_[result] != result) result = parents_[result] = parents_[parents_[result]];
    return result;
  }

 private:
  std::vector<std::size_t> parents_;
  std::map<std::string, std::size_t> first_with_label_;
};

// Returns the best of a result's findings, if that names a cause and is confirmed.
const Json* confirmed_cause(const Json& result) {
  if (!result.contains("findings") || result.at("findings").empty()) return nullptr;
  const Json& finding = result.at("findings")[0];
  return finding.at("confirmed") == true && finding.at("cause") != "unknown" ? &finding : nullptr;
}

// One cause at one line is one bug, whichever fields it has reached. A desync whose cause is not known joins
// those with its symptom, unless they have turned out to be several bugs.
std::vector<Results> partition_results(const Json& results) {
  Partition partition(results.size());
  std::map<std::string, std::vector<std::size_t>> explained;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Json* cause = confirmed_cause(results[i]);
    if (cause == nullptr) continue;
    const Json& symptom = results[i].at("symptom");
    const Json line = cause->at("lines").empty() ? Json::object() : cause->at("lines")[0];
    explained[json_text(symptom)].push_back(i);
    partition.label(i, {symptom, cause->at("cause"), line.value("file", ""), line.value("line", 0U)});
    if (line.value("confirmed", false))
      partition.label(i, {cause->at("cause"), line.at("file"), line.at("line")});
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (confirmed_cause(results[i]) != nullptr) continue;
    std::set<std::size_t> bugs;
    for (const std::size_t like : explained[json_text(results[i].at("symptom"))])
      bugs.insert(partition.set_of(like));
    if (bugs.size() == 1) {
      partition.join(i, *bugs.begin());
    } else {
      partition.label(i, results[i].at("symptom"));
    }
  }
  std::map<std::size_t, Results> sets;
  for (std::size_t i = 0; i < results.size(); ++i) sets[partition.set_of(i)].push_back(&results[i]);
  std::vector<Results> groups;
  groups.reserve(sets.size());
  for (auto& set : sets) groups.push_back(std::move(set.second));
  return groups;
}

std::uint64_t steps_checked_in(const Json& result) {
  return whole_number(result.at("steps_checked")).value_or(0);
}

// A file that cannot be opened has no length. A log with no end is as long as what was replayed of it.
std::optional<std::uint64_t> length_of(const Json& result) {
  if (!result.contains("first_step")) return std::nullopt;
  const std::optional<std::uint64_t> end = whole_number(result.at("end_step"));
  return end ? *end - whole_number(result.at("first_step")).value_or(0) : steps_checked_in(result);
}

bool is_shorter(const Json* a, const Json* b) {
  const auto rank = [](const Json& result) {
    return std::tuple(length_of(result).value_or(~std::uint64_t{0}), steps_checked_in(result),
                      result.at("recording").get<std::string>());
  };
  return rank(*a) < rank(*b);
}

void add_fields_and_cause(const Results& members, Json& group) {
  std::set<std::string> fields;
  Results explained;
  for (const Json* result : members) {
    for (const Json& path : result->at("symptom").at("fields")) fields.insert(path.get<std::string>());
    if (confirmed_cause(*result) != nullptr) explained.push_back(result);
  }
  group["fields"] = fields;
  if (explained.empty()) return;
  const Json& cause = *confirmed_cause(*explained[0]);
  const Json& lines = cause.at("lines");
  group["summary"] = plain(cause.at("cause")) + (lines.empty() ? "" : " at " + short_place(lines[0]));
  group["details"] = {
      fmt::format("in {}, {}", plain(explained[0]->at("recording")), plain(cause.at("evidence")))};
  if (!fields.empty())
    group["details"].push_back("fields that differ: " + listed(std::vector(fields.begin(), fields.end())));
  group.update(Json{{"cause", cause.at("cause")},
                    {"lines", lines},
                    {"cause_shown_in", explained.size()},
                    {"explained", explained[0]->at("recording")}});
}

Json group_json(Results members) {
  std::sort(members.begin(), members.end(), is_shorter);
  const Json& shortest = *members[0];
  Json group = shortest.at("symptom");
  group["verdict"] = shortest.at("verdict");
  add_fields_and_cause(members, group);
  if (shortest.contains("process")) group["stack"] = shortest.at("process").at("stack");
  const std::optional<std::uint64_t> steps = length_of(shortest);
  group.update(Json{{"count", members.size()},
                    {"shortest", shortest.at("recording")},
                    {"shortest_steps", steps ? to_json(*steps) : Json()}});
  if (shortest.contains("next")) group["next"] = shortest.at("next");
  for (const Json* result : members) group["recordings"].push_back(result->at("recording"));
  return group;
}

std::string group_text(const Json& group, Style style) {
  constexpr std::size_t most_named = 3;
  const Verdict verdict = verdict_of(group);
  const Json& recordings = group.at("recordings");
  std::string text = fmt::format("{}  {}: {}\n",
                                 style.paint(is_failure(verdict)         ? "1;31"
                                             : verdict == Verdict::match ? "1;32"
                                                                         : "1;33",
                                             plain(group.at("kind"))),
                                 counted(recordings.size(), "recording"), plain(group.at("summary")));
  for (const std::string& line : group_details(group)) text += fmt::format("    {}\n", line);
  const std::optional<std::uint64_t> steps = whole_number(group.at("shortest_steps"));
  text += fmt::format("  {}{}{}\n", style.dim(steps ? "shortest: " : "first: "), plain(recordings[0]),
                      steps ? ", " + counted(*steps, "step") : "");
  std::vector<std::string> others;
  for (std::size_t i = 1; i < std::min(recordings.size(), most_named); ++i)
    others.push_back(plain(recordings[i]));
  if (recordings.size() > most_named)
    others.push_back(fmt::format("and {} more", recordings.size() - most_named));
  if (!others.empty()) text += fmt::format("  {}{}\n", style.dim("also: "), fmt::join(others, ", "));
  if (group.contains("next")) text += fmt::format("  next: {}\n", style.bold(plain(group.at("next"))));
  return text;
}

}  // namespace

void add_groups(Json& report) {
  std::vector<Json> groups;
  for (Results& members : partition_results(report.at("results")))
    groups.push_back(group_json(std::move(members)));
  std::sort(groups.begin(), groups.end(), [](const Json& a, const Json& b) {
    return a.at("count") != b.at("count") ? a.at("count") > b.at("count")
                                          : a.at("shortest") < b.at("shortest");
  });
  report["groups"] = std::move(groups);
}

std::vector<std::string> group_details(const Json& group) {
  std::vector<std::string> lines;
  for (const Json& detail : group.at("details")) lines.push_back(plain(detail));
  if (group.contains("cause") && group.at("cause_shown_in") != group.at("count"))
    lines.push_back(fmt::format("the cause was confirmed in {} of them; the others differ in the same fields",
                                plain(group.at("cause_shown_in"))));
  return lines;
}

std::string groups_text(const Json& report, Style style) {
  std::string text;
  for (const Json& group : report.at("groups")) text += group_text(group, style) + '\n';
  return text;
}

}  // namespace steplog::cli
