#include "cli/diff/slips.hpp"

#include <algorithm>
#include <set>

#include "cli/diff/step_values.hpp"

namespace steplog::cli {
namespace {

constexpr std::size_t steps_looked_at = 4096;
constexpr std::size_t max_subjects = 32;

// A digest of something on each step from the first that is looked at. 0 is for a step that does not have it.
using Series = std::vector<std::uint64_t>;

std::uint64_t digest_of(const Value& value) { return xxh3(value.data.data(), value.data.size()) | 1U; }

struct Columns {
  Series inputs;
  Series state;
  // For each subject.
  std::vector<Series> values;
  std::vector<Series> fingerprints;

  void resize(std::size_t steps) {
    inputs.resize(steps);
    state.resize(steps);
    for (Series& series : values) series.resize(steps);
    for (Series& series : fingerprints) series.resize(steps);
  }
};

Columns read_columns(LogReader& log, std::uint64_t first, std::size_t count,
                     const std::vector<FieldPath>& subjects) {
  const std::vector<Series> blank(subjects.size());
  Columns columns{{}, {}, blank, blank};
  StepValues values(log.header());
  // Fingerprints add up, so that of a branch is the sum of those within it.
  std::vector<std::vector<std::size_t>> slots(subjects.size());
  std::size_t known_paths = 0;
  log.seek(first);
  for (Entry entry; log.position() - first < count && log.next(entry);) {
    const auto at = static_cast<std::size_t>(entry.step.index - first);
    if (at >= columns.inputs.size()) columns.resize(std::min(2 * at + 32, count));
    columns.inputs[at] = digest_of(entry.input);
    if (entry.hash) columns.state[at] = *entry.hash | 1U;
    for (; known_paths < entry.fingerprints.size(); ++known_paths) {
      for (std::size_t i = 0; i < subjects.size(); ++i) {
        if (FieldPath(log.paths()[known_paths]).is_within(subjects[i])) slots[i].push_back(known_paths);
      }
    }
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      if (const std::optional<Value> value = values.at(entry, subjects[i]))
        columns.values[i][at] = digest_of(*value);
      std::uint64_t sum = 0;
      for (const std::size_t slot : slots[i])
        sum += slot < entry.fingerprints.size() ? entry.fingerprints[slot] : 0U;
      if (!slots[i].empty() && !entry.fingerprints.empty()) columns.fingerprints[i][at] = (sum & 0xffffU) + 1;
    }
  }
  return columns;
}

struct Agreement {
  std::size_t last = 0;
  std::size_t compared = 0;
  // How often B changed, and how often it differed from A as it stands.
  std::size_t changes = 0;
  std::size_t unshifted_differences = 0;
  bool holds_to_end = true;
};

Agreement follow(const Series& a, const Series& b, std::size_t from, std::int64_t shift) {
  Agreement run;
  std::uint64_t previous = from != 0 ? b[from - 1] : 0;
  for (std::size_t at = from; at < b.size() && run.holds_to_end; ++at) {
    const std::size_t source = at - static_cast<std::size_t>(shift);
    if (source >= a.size() || a[source] == 0 || b[at] == 0) continue;
    run.holds_to_end = a[source] == b[at];
    if (!run.holds_to_end) break;
    run.last = at;
    ++run.compared;
    run.changes += previous != 0 && previous != b[at] ? 1U : 0U;
    run.unshifted_differences += a[at] != 0 && a[at] != b[at] ? 1U : 0U;
    previous = b[at];
  }
  return run;
}

// What stands still, or is seen for a moment only, agrees at many shifts by chance.
bool convinces(const Agreement& run, std::size_t least_changes) {
  constexpr std::size_t least_compared = 8;
  constexpr std::size_t plenty_of_changes = 32;
  return run.unshifted_differences != 0 && run.compared >= least_compared &&
         run.changes >= (run.holds_to_end ? least_changes : plenty_of_changes);
}

std::optional<Slip> find_shift(const Series& a, const Series& b, std::uint64_t first) {
  std::size_t parting = 0;
  while (parting < a.size() && (a[parting] == b[parting] || a[parting] == 0 || b[parting] == 0)) ++parting;
  const std::int64_t farthest = std::min<std::int64_t>(max_shift, std::ssize(a));
  for (std::int64_t distance = 1; parting < a.size() && distance <= farthest; ++distance) {
    for (const std::int64_t shift : {distance, -distance}) {
      // What slips may jump at once, or may take as many steps to fall behind.
      for (const std::size_t from : {parting, parting + static_cast<std::size_t>(distance)}) {
        const Agreement run = from < b.size() ? follow(a, b, from, shift) : Agreement();
        if (convinces(run, from == parting ? 1 : 4))
          return Slip{{}, {}, shift, first + from, first + run.last};
      }
    }
  }
  return std::nullopt;
}

// Each comes after those above it.
std::vector<FieldPath> with_branches(const std::vector<FieldPath>& paths) {
  std::set<FieldPath> all;
  for (const FieldPath& path : paths) {
    for (const FieldPath& branch : path.prefixes()) {
      if (all.size() < max_subjects) all.insert(branch);
    }
  }
  return {all.begin(), all.end()};
}

}  // namespace

std::vector<Slip> find_slips(LogReader& a, LogReader& b, std::uint64_t step,
                             const std::vector<FieldPath>& paths) {
  const std::vector<FieldPath> subjects = with_branches(paths);
  const std::uint64_t first = step - std::min<std::uint64_t>(step, max_shift + 1);
  const std::size_t count = static_cast<std::size_t>(step - first) + steps_looked_at;
  Columns x = read_columns(a, first, count, subjects);
  Columns y = read_columns(b, first, count, subjects);
  const std::size_t steps = std::max(x.inputs.size(), y.inputs.size());
  x.resize(steps);
  y.resize(steps);

  std::vector<Slip> slips;
  const auto look = [&](const Series& in_a, const Series& in_b, Slip::Subject what, const FieldPath& path) {
    const std::optional<Slip> slip = find_shift(in_a, in_b, first);
    if (slip) slips.push_back({what, path, slip->shift, slip->from, slip->to});
    return slip.has_value();
  };
  look(x.inputs, y.inputs, Slip::Subject::inputs, {});
  if (look(x.state, y.state, Slip::Subject::state, {})) return slips;
  const bool has_stages = a.start().find(NoteKind::stages) != nullptr;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    const FieldPath& path = subjects[i];
    const auto covers = [&path](const Slip& slip) {
      return !slip.path.is_root() && path.is_within(slip.path);
    };
    const auto what = has_stages && path.parent().is_root() ? Slip::Subject::stage : Slip::Subject::field;
    if (std::none_of(slips.begin(), slips.end(), covers) && !look(x.values[i], y.values[i], what, path)) {
      look(x.fingerprints[i], y.fingerprints[i], what, path);
    }
  }
  return slips;
}

}  // namespace steplog::cli
