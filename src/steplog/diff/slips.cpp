#include "steplog/diff/slips.hpp"

#include <algorithm>
#include <set>

#include "steplog/diff/values.hpp"
#include "steplog/state/describe.hpp"

namespace steplog::detail {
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
  std::vector<Series> prints;
};

Columns read_columns(LogReader& log, std::uint64_t first, std::size_t count,
                     const std::vector<std::string>& subjects) {
  const std::vector<Series> blank(subjects.size(), Series(count));
  Columns columns{Series(count), Series(count), blank, blank};
  StepValues values(log.header());
  // Fingerprints add up, so that of a branch is the sum of those within it.
  std::vector<std::vector<std::size_t>> slots(subjects.size());
  std::size_t known_paths = 0;
  log.seek(first);
  for (Entry entry; log.position() - first < count && log.next(entry);) {
    const auto at = static_cast<std::size_t>(entry.step.index - first);
    columns.inputs[at] = digest_of(entry.input);
    if (entry.hash) columns.state[at] = *entry.hash | 1U;
    for (; known_paths < entry.prints.size(); ++known_paths) {
      for (std::size_t i = 0; i < subjects.size(); ++i) {
        if (is_within(log.paths()[known_paths], subjects[i])) slots[i].push_back(known_paths);
      }
    }
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      if (const std::optional<Value> value = values.at(entry, subjects[i]))
        columns.values[i][at] = digest_of(*value);
      std::uint64_t sum = 0;
      for (const std::size_t slot : slots[i]) sum += slot < entry.prints.size() ? entry.prints[slot] : 0U;
      if (!slots[i].empty() && !entry.prints.empty()) columns.prints[i][at] = (sum & 0xffffU) + 1;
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
  for (std::int64_t distance = 1; parting < a.size() && distance <= max_shift; ++distance) {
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
std::vector<std::string> with_branches(const std::vector<std::string>& paths) {
  std::set<std::string> all;
  for (const std::string& path : paths) {
    for (std::size_t end = 0; end != std::string::npos && !path.empty() && all.size() < max_subjects;) {
      all.insert(path.substr(0, end = path.find_first_of(".[", end + 1)));
    }
  }
  return {all.begin(), all.end()};
}

}  // namespace

std::vector<Slip> find_slips(LogReader& a, LogReader& b, std::uint64_t step,
                             const std::vector<std::string>& paths) {
  const std::vector<std::string> subjects = with_branches(paths);
  const std::uint64_t first = step - std::min<std::uint64_t>(step, max_shift + 1);
  const std::size_t count = static_cast<std::size_t>(step - first) + steps_looked_at;
  const Columns x = read_columns(a, first, count, subjects);
  const Columns y = read_columns(b, first, count, subjects);

  std::vector<Slip> slips;
  const auto look = [&](const Series& in_a, const Series& in_b, std::string_view what,
                        const std::string& path) {
    const std::optional<Slip> slip = find_shift(in_a, in_b, first);
    if (slip) slips.push_back({what, path, slip->shift, slip->from, slip->to});
    return slip.has_value();
  };
  look(x.inputs, y.inputs, "inputs", "");
  if (look(x.state, y.state, "state", "")) return slips;
  const bool has_stages = a.start().find(NoteKind::stages) != nullptr;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    const std::string& path = subjects[i];
    const auto covers = [&path](const Slip& slip) {
      return !slip.path.empty() && is_within(path, slip.path);
    };
    const std::string_view what =
        has_stages && path.find_first_of(".[") == std::string::npos ? "stage" : "field";
    if (std::none_of(slips.begin(), slips.end(), covers) && !look(x.values[i], y.values[i], what, path)) {
      look(x.prints[i], y.prints[i], what, path);
    }
  }
  return slips;
}

}  // namespace steplog::detail
