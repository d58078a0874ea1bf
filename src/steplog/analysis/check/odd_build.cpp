#include "steplog/analysis/check/odd_build.hpp"

#include <algorithm>

#include "steplog/diff/diff.hpp"
#include "steplog/state/compare.hpp"

namespace steplog::detail {
namespace {

using Group = std::vector<const Build*>;

Finding difference_of(const Build& usual, const Build& other) {
  return diff_logs(usual.baseline->log(), other.baseline->log()).finding;
}

Value state_at(const Build& build, const Finding& finding) {
  Request request = build.baseline->request();
  request.want_state = true;
  request.stop_before = std::max(position_of(finding), build.baseline->survey().first_index);
  return build.lab->run(request).reply.state;
}

void describe_oddness(const Group& majority, const Build& odd) {
  const Build& usual = *majority[0];
  Outcome& outcome = *odd.outcome;
  Finding finding = difference_of(usual, odd);
  const Value expected = state_at(usual, finding);
  const Value actual = state_at(odd, finding);
  if (finding.actual_hash && !expected.empty() && !actual.empty()) {
    take_comparison(compare(Tree(expected).root(), Tree(actual).root()), finding);
  }
  outcome.odd_one_out = true;
  std::string others;
  for (const Build* build : majority)
    others += cat(others.empty() ? "" : " and ", build->lab->game().command);
  outcome.notes.push_back(cat(odd.lab->game().command, " is the odd one out: it differs from ", others));
  // A crash says more than that its log is shorter.
  if (!finding.actual_hash && outcome.finding.verdict != Verdict::match) return;
  outcome.finding = std::move(finding);
  outcome.expected->build = usual.baseline->survey().header.build;
  outcome.inputs.clear();
  LogReader log(usual.baseline->log());
  add_context(log, outcome);
  outcome.next = cat(command_line("verify", odd.lab->game(), outcome.recording));
}

}  // namespace

void name_odd_builds(const std::vector<Build>& builds) {
  std::vector<Group> groups;
  for (const Build& build : builds) {
    const auto agrees = [&](const Group& group) {
      return exit_code(difference_of(*group[0], build).verdict) != exit_code(Verdict::diverged);
    };
    const auto group = std::find_if(groups.begin(), groups.end(), agrees);
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&build);
  }
  const auto weight = [](const Group& group) {
    return std::pair(group.size(), group[0]->outcome->finding.verdict == Verdict::match);
  };
  std::stable_sort(groups.begin(), groups.end(),
                   [&](const Group& a, const Group& b) { return weight(a) > weight(b); });
  for (std::size_t i = 1; i < groups.size(); ++i) {
    for (const Build* odd : groups[i]) describe_oddness(groups[0], *odd);
  }
}

}  // namespace steplog::detail
