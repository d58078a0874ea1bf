#include "compare/checkpoints.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "compare/values.hpp"

namespace steplog::detail {
namespace {

void note_unhashed(const Comparison& comparison, std::optional<std::uint64_t> step, Finding& finding) {
  constexpr std::size_t max_noted = 16;
  for (const Difference& difference : comparison.unhashed) {
    const FieldPath path = difference.path.general();
    const bool known =
        std::any_of(finding.unhashed.begin(), finding.unhashed.end(),
                    [&](const EarlyDifference& early) { return early.difference.path.general() == path; });
    if (!known && finding.unhashed.size() < max_noted) finding.unhashed.push_back({step, difference});
  }
}

}  // namespace

void compare_checkpoints(const CheckpointView& expected, const CheckpointView& actual, Finding& finding) {
  finding.expected_hash = expected.hash;
  finding.actual_hash = actual.hash;
  if (expected.state != nullptr && actual.state != nullptr)
    return compare_states(*expected.state, *actual.state, finding);
  for (FieldPath& path : changed_paths(expected.fingerprints, actual.fingerprints))
    finding.fields.push_back({Change::fingerprint, std::move(path), {}, {}});
}

void compare_states(const Value& expected, const Value& actual, Finding& finding) {
  std::vector<FieldPath> changed;
  for (const Difference& field : finding.layout) changed.push_back(field.path);
  for (const LayoutChange& change : finding.layout_changes) {
    if (change.kind <= LayoutChange::Kind::renamed) changed.push_back(change.path);
    if (change.kind == LayoutChange::Kind::renamed) changed.emplace_back(change.now);
  }
  const auto is_layout = [&changed](const FieldPath& path) {
    return std::any_of(changed.begin(), changed.end(),
                       [&path](const FieldPath& other) { return other.is_within(path); });
  };
  Comparison comparison = compare_as_data(Tree(expected).root(), Tree(actual).root(), is_layout);
  note_unhashed(comparison, finding.step, finding);
  finding.fields = std::move(comparison.hashed);
  finding.unlisted_fields = comparison.unlisted;
  finding.layout = std::move(comparison.layout);
}

void compare_unhashed_fields(const Value& expected, const Value& actual, std::optional<std::uint64_t> step,
                             Finding& finding) {
  if (expected != actual) note_unhashed(compare(Tree(expected).root(), Tree(actual).root()), step, finding);
}

std::vector<FieldPath> changed_paths(Fingerprints a, Fingerprints b) {
  a.paths = a.paths.first(std::min(a.paths.size(), a.values.size()));
  b.paths = b.paths.first(std::min(b.paths.size(), b.values.size()));
  if (a.paths.empty() || b.paths.empty()) return {};

  // Fingerprints are sums, so each shared path gets those of A within it, less those of B.
  const std::unordered_set<std::string_view> in_b(b.paths.begin(), b.paths.end());
  std::map<FieldPath, std::uint16_t> balance{{FieldPath(), 0}};
  for (const std::string& path : a.paths) {
    if (in_b.contains(path)) balance[FieldPath(path)] = 0;
  }
  const auto count = [&balance](const Fingerprints& side, int sign) {
    for (std::size_t i = 0; i < side.paths.size(); ++i) {
      FieldPath path(side.paths[i]);
      while (!balance.contains(path)) path = path.parent();
      balance[path] = static_cast<std::uint16_t>(balance[path] + sign * side.values[i]);
    }
  };
  count(a, 1);
  count(b, -1);

  std::vector<FieldPath> changed;
  for (const std::string& path : a.paths) {
    const auto found = balance.find(FieldPath(path));
    if (found != balance.end() && std::exchange(found->second, 0) != 0) changed.push_back(found->first);
  }
  put_sizes_first(changed);
  return changed;
}

void put_sizes_first(std::vector<FieldPath>& paths) {
  std::stable_partition(paths.begin(), paths.end(), [](const FieldPath& path) { return !path.is_root(); });
  std::stable_partition(paths.begin(), paths.end(), [](const FieldPath& path) { return path.is_size(); });
}

void describe_mismatch(Finding& finding, bool has_stages) {
  std::string where = "before the first step";
  if (finding.step) {
    where = finding.earliest_step ? cat("in steps ", *finding.earliest_step, " to ", *finding.step)
                                  : cat("at step ", *finding.step);
  }
  if (finding.has_other_layout() && !finding.coverage) {
    finding.message = cat("the layout of the state has changed, as seen ", where);
  } else {
    // It says "observed" because a field that the hash leaves out may have gone wrong long before.
    finding.message = cat(finding.step ? "first observed difference " : "the state differs ", where);
  }
  if (has_stages) name_stages(finding);
}

void name_stages(Finding& finding) {
  std::vector<std::string>& stages = finding.stages;
  stages.clear();
  std::string names;
  for (const auto* list : {&finding.layout, &finding.fields}) {
    for (const Difference& field : *list) {
      if (field.path.is_root()) continue;
      const std::string stage = field.path.parts()[0];
      if (std::find(stages.begin(), stages.end(), stage) != stages.end()) continue;
      names += cat(stages.empty() ? "'" : ", '", printable(stage), '\'');
      stages.push_back(stage);
    }
  }
  if (!stages.empty()) finding.message += cat(stages.size() == 1 ? ", in stage " : ", in stages ", names);
}

}  // namespace steplog::detail
