#include "cli/check/odd_build.hpp"

#include <algorithm>

#include "cli/corpus/majority.hpp"
#include "cli/diff/log_diff.hpp"
#include "cli/game/command_line.hpp"
#include "compare/checkpoints.hpp"

namespace steplog::cli {
namespace {

using Group = std::vector<Build>;

Finding difference_of(const Build& usual, const Build& other) {
  return diff_logs(usual.baseline->log(), other.baseline->log()).finding;
}

Value state_at(const Build& build, const Finding& finding) {
  const std::uint64_t step = std::max(position_of(finding), build.baseline->summary().first_index);
  return build.baseline->replay(*build.runner).state_before(step).state;
}

void describe_oddness(const Group& majority, const Build& odd) {
  const Build& usual = majority[0];
  Outcome& outcome = *odd.outcome;
  Finding finding = difference_of(usual, odd);
  const Value expected = state_at(usual, finding);
  const Value actual = state_at(odd, finding);
  if (finding.actual_hash && !expected.empty() && !actual.empty()) {
    compare_states(expected, actual, finding);
  }
  outcome.check->odd_one_out = true;
  std::vector<std::string_view> others;
  for (const Build& build : majority) others.emplace_back(build.runner->game().command);
  outcome.notes.push_back(fmt::format("{} is the odd one out: it differs from {}", odd.runner->game().command,
                                      fmt::join(others, " and ")));
  // A crash says more than that its log is shorter.
  if (!finding.actual_hash && outcome.finding.verdict != Verdict::match) return;
  outcome.finding = std::move(finding);
  outcome.recovered = {};
  outcome.evidence.clear();
  outcome.check->compared_with = usual.runner->game().command;
  outcome.log->header.build = usual.baseline->summary().header.build;

  LogReader log(usual.baseline->log());
  add_context(log, outcome);
  outcome.next = command_line("verify", odd.runner->game(), outcome.recording);
}

}  // namespace

void name_odd_builds(const std::vector<Build>& builds) {
  const auto agrees = [](const Group& group, const Build& build) {
    return !is_failure(difference_of(group[0], build).verdict);
  };
  const auto weight = [](const Group& group) {
    return std::pair(group.size(), group[0].outcome->finding.verdict == Verdict::match);
  };
  const std::vector<Group> groups = group_by_agreement(builds, agrees, weight);
  for (std::size_t i = 1; i < groups.size(); ++i) {
    for (const Build& odd : groups[i]) describe_oddness(groups[0], odd);
  }
}

}  // namespace steplog::cli
