#include "steplog/analysis/compare_many.hpp"

#include <algorithm>
#include <set>

#include "steplog/analysis/compare_runs.hpp"
#include "steplog/analysis/corpus.hpp"
#include "steplog/diff/diff.hpp"

namespace steplog::detail {
namespace {

// A name that one folder lacks is paired all the same, and so fails.
std::vector<LogPair> pair_folders(const Path& a, const Path& b) {
  std::set<Path> names;
  for (const Path& folder : {a, b}) {
    for (const Path& log : find_recordings({folder})) names.insert(log.lexically_relative(folder));
  }
  std::vector<LogPair> pairs;
  pairs.reserve(names.size());
  for (const Path& name : names) pairs.push_back({a / name, b / name, ""});
  return pairs;
}

std::vector<LogPair> pair_with_majority(const std::vector<Path>& logs, const ReadOptions& options) {
  std::vector<std::vector<Path>> groups;
  for (const Path& log : logs) {
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const std::vector<Path>& members) {
      const Verdict verdict = diff_logs(members[0], log, options, [](double /*done*/) {
                                throw_if_interrupted();
                              }).finding.verdict;
      return verdict == Verdict::match || verdict == Verdict::incomplete;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(log);
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  std::string majority;
  for (const Path& log : groups[0]) majority += cat(majority.empty() ? "" : " and ", to_utf8(log));
  if (groups.size() > 1 && groups[1].size() == groups[0].size()) majority.clear();

  std::vector<LogPair> pairs;
  for (std::size_t i = 1; i < groups.size(); ++i) {
    for (const Path& log : groups[i]) pairs.push_back({groups[0][0], log, majority});
  }
  for (std::size_t i = 1; i < groups[0].size(); ++i) pairs.push_back({groups[0][0], groups[0][i], ""});
  return pairs;
}

}  // namespace

std::vector<LogPair> pair_logs(const std::vector<Path>& places, const ReadOptions& options) {
  const auto folders = std::count_if(places.begin(), places.end(), [](const Path& place) {
    std::error_code ignored;
    return std::filesystem::is_directory(place, ignored);
  });
  if (folders == 2 && places.size() == 2) return pair_folders(places[0], places[1]);
  if (folders != 0 || places.size() < 2)
    throw Error(Errc::invalid_argument, "diff needs two or more logs, or two folders");
  return places.size() == 2 ? std::vector<LogPair>{{places[0], places[1], ""}}
                            : pair_with_majority(places, options);
}

Outcome compare_pair(const LogPair& pair, const ReadOptions& options, const OnProgress& on_progress) {
  Outcome outcome = compare_runs(pair.expected, pair.actual, options, on_progress);
  outcome.odd_one_out = !pair.majority.empty();
  if (outcome.odd_one_out)
    outcome.notes.push_back(cat(outcome.other, " is the odd one out: it differs from ", pair.majority));
  return outcome;
}

}  // namespace steplog::detail
