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

// Two logs with sparse hashes may each match a third and not each other. So a log is compared with every log
// of a group, except those that have matched another of the group in every step.
class LogAgreement {
 public:
  LogAgreement(const ReadOptions& options, const LayoutOptions& layout)
      : options_(options), layout_(layout) {}

  /// Returns the logs of `group` that differ from `log`.
  std::vector<Path> dissenters(const std::vector<Path>& group, const Path& log) {
    std::vector<Path> found;
    for (const Path& member : group) {
      if (!agree(twins_.contains(member) ? twins_.at(member) : member, log)) found.push_back(member);
    }
    return found;
  }

 private:
  bool agree(const Path& a, const Path& b) {
    const auto [known, is_new] = known_.try_emplace({a, b});
    if (!is_new) return known->second;
    const Finding finding = diff_logs(
                                a, b, options_, [](double /*done*/) { throw_if_interrupted(); }, layout_)
                                .finding;
    if (finding.verdict == Verdict::match && finding.hashes_checked == finding.steps_checked &&
        finding.warnings.empty() && finding.layout_changes.empty())
      twins_.emplace(b, a);
    return known->second = steps_matched(finding.verdict);
  }

  const ReadOptions& options_;
  const LayoutOptions& layout_;
  std::map<std::pair<Path, Path>, bool> known_;
  std::map<Path, Path> twins_;
};

std::vector<LogPair> pair_with_majority(const std::vector<Path>& logs, const ReadOptions& options,
                                        const LayoutOptions& layout) {
  LogAgreement agreement(options, layout);
  const auto groups = group_by_agreement(
      logs,
      [&](const std::vector<Path>& group, const Path& log) {
        return agreement.dissenters(group, log).empty();
      },
      [](const std::vector<Path>& group) { return group.size(); });
  std::vector<LogPair> pairs;
  for (std::size_t i = 1; i < groups.size(); ++i) {
    for (const Path& log : groups[i]) {
      const std::vector<Path> others = agreement.dissenters(groups[0], log);
      std::vector<std::string> names;
      std::transform(others.begin(), others.end(), std::back_inserter(names), to_utf8);
      const bool is_outvoted = others.size() > groups[1].size();
      pairs.push_back({others.empty() ? groups[0][0] : others[0], log,
                       is_outvoted ? fmt::to_string(fmt::join(names, " and ")) : ""});
    }
  }
  for (std::size_t i = 1; i < groups[0].size(); ++i) pairs.push_back({groups[0][0], groups[0][i], ""});
  return pairs;
}

}  // namespace

std::vector<LogPair> pair_logs(const std::vector<Path>& places, const ReadOptions& options,
                               const LayoutOptions& layout) {
  const auto folders = std::count_if(places.begin(), places.end(), [](const Path& place) {
    std::error_code ignored;
    return std::filesystem::is_directory(place, ignored);
  });
  if (folders == 2 && places.size() == 2) return pair_folders(places[0], places[1]);
  if (folders != 0 || places.size() < 2) reject("diff needs two or more logs, or two folders");
  // A log that is named twice has one vote.
  const std::vector<Path> logs = find_recordings(places);
  return logs.size() <= 2 ? std::vector<LogPair>{{logs.front(), logs.back(), ""}}
                          : pair_with_majority(logs, options, layout);
}

}  // namespace steplog::cli
