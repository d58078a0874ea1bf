#include "cli/corpus/log_pairs.hpp"

#include <algorithm>
#include <set>

#include "cli/corpus/corpus.hpp"
#include "cli/corpus/majority.hpp"
#include "cli/diff/log_diff.hpp"
#include "cli/system/interrupt.hpp"

namespace steplog::cli {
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
  const auto agrees = [&](const Path& a, const Path& b) {
    return steps_matched(
        diff_logs(a, b, options, [](double /*done*/) { throw_if_interrupted(); }).finding.verdict);
  };
  const auto groups =
      group_by_agreement(logs, agrees, [](const std::vector<Path>& group) { return group.size(); });
  std::vector<std::string> names;
  for (const Path& log : groups[0]) names.push_back(to_utf8(log));
  const bool is_tie = groups.size() > 1 && groups[1].size() == groups[0].size();
  const std::string majority = is_tie ? "" : fmt::to_string(fmt::join(names, " and "));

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
  if (folders != 0 || places.size() < 2) reject("diff needs two or more logs, or two folders");
  return places.size() == 2 ? std::vector<LogPair>{{places[0], places[1], ""}}
                            : pair_with_majority(places, options);
}

}  // namespace steplog::cli
