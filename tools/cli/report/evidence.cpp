#include "cli/report/evidence.hpp"

#include <algorithm>
#include <set>

namespace steplog::cli {
namespace {

std::optional<std::string> value_in(const Pairs& pairs, const std::string& key) {
  const auto found = pairs.find(key);
  return found != pairs.end() ? std::optional(found->second) : std::nullopt;
}

// A file that is not in the listing of its folder is absent, and so is one whose folder is.
std::optional<std::string> state_of_file(const Pairs& files, const std::string& name) {
  if (std::optional<std::string> known = value_in(files, name)) return known;
  if (name == "." || files.contains(std::string(unlisted_files))) return std::nullopt;
  const std::size_t slash = name.rfind('/');
  const bool has_folder =
      state_of_file(files, slash != std::string::npos ? name.substr(0, slash) : ".").has_value();
  return has_folder ? std::optional(std::string(absent_file)) : std::nullopt;
}

std::string describe_file_difference(const std::string& name, const std::string& a, const std::string& b,
                                     const Sides& sides) {
  std::optional<std::vector<std::string>> first = names_in_folder(a);
  std::optional<std::vector<std::string>> second = names_in_folder(b);
  if (first && second) {
    const auto keep_shared = [](std::vector<std::string>& names, const std::vector<std::string>& others) {
      const std::set<std::string> known(others.begin(), others.end());
      std::erase_if(names, [&known](const std::string& each) { return !known.contains(each); });
    };
    keep_shared(*first, *second);
    keep_shared(*second, *first);
    return first == second ? ""
                           : fmt::format("{} is listed in another order: {} {}; {} {}", name, listed(*first),
                                         sides.expected, listed(*second), sides.actual);
  }
  const auto word = [](const std::string& value) {
    return value == absent_file || value == unreadable_file ? value : "present";
  };
  if (word(a) == word(b))
    return fmt::format("{} has other contents {} than {}", name, sides.expected, sides.actual);
  return fmt::format("{} is {} {}, and {} {}", name, word(a), sides.expected, word(b), sides.actual);
}

void add_changes(const std::map<std::uint64_t, StepChanges>& own,
                 const std::map<std::uint64_t, StepChanges>& other, const std::string& side,
                 std::vector<Evidence>& evidence) {
  constexpr std::size_t max_of_kind = 3;
  std::size_t states = 0;
  std::size_t inputs = 0;
  for (const auto& [step, changes] : own) {
    const StepChanges others = other.contains(step) ? other.at(step) : StepChanges();
    if (changes.state && changes.state != others.state && ++states <= max_of_kind)
      evidence.push_back({"changed-between-steps",
                          fmt::format("{}, {}", side, describe_state_change(step, changes)), step,
                          changes.state_fields()});
    if (!changes.changed_input.empty() && changes.changed_input != others.changed_input &&
        ++inputs <= max_of_kind)
      evidence.push_back({"input-changed", fmt::format("{}, {}", side, describe_input_change(step, changes)),
                          step, changes.input_fields()});
  }
}

}  // namespace

std::optional<std::vector<std::string>> names_in_folder(std::string_view listing) {
  if (!listing.starts_with(folder_prefix)) return std::nullopt;
  std::vector<std::string> names;
  for (std::size_t at = folder_prefix.size(); at < listing.size(); at += names.back().size() + 1)
    names.emplace_back(listing.substr(at, listing.find('/', at) - at));
  return names;
}

std::vector<Evidence> file_evidence(const Header& expected, const Header& actual, const Sides& sides) {
  Pairs all = expected.files;
  all.insert(actual.files.begin(), actual.files.end());
  std::vector<Evidence> evidence;
  for (const auto& file : all) {
    const std::string& name = file.first;
    // No file system has a longer path, and each part of one takes a call.
    if (name.size() > 4 * max_path_bytes) continue;
    const std::optional<std::string> a = state_of_file(expected.files, name);
    const std::optional<std::string> b = state_of_file(actual.files, name);
    if (!a || !b || a == b) continue;
    if (std::string summary = describe_file_difference(name, *a, *b, sides); !summary.empty())
      evidence.push_back({.kind = "files",
                          .summary = std::move(summary),
                          .name = name,
                          .is_order = a->starts_with(folder_prefix) && b->starts_with(folder_prefix),
                          .is_missing_here = b == absent_file});
  }
  return evidence;
}

std::vector<Evidence> environment_evidence(const Header& expected, const Header& actual, const Sides& sides) {
  std::vector<Evidence> evidence;
  if (expected.environment.empty() || actual.environment.empty()) return evidence;
  const auto compare_one = [&](const char* name, std::string_view shown) {
    const std::string a = value_in(expected.environment, name).value_or("not set");
    const std::string b = value_in(actual.environment, name).value_or("not set");
    if (a == b) return;
    evidence.push_back(
        {.kind = "environment",
         .summary = fmt::format("{} is {} {}, and {} {}", shown, a, sides.expected, b, sides.actual),
         .name = name});
  };
  for (const char* name : logged_variables) compare_one(name, name);
  compare_one("cpus", "the number of CPUs");
  return evidence;
}

std::vector<Evidence> gather_evidence(const Finding& finding, LogReader& log, const Header& actual,
                                      LogReader* actual_log) {
  const Sides sides = actual_log != nullptr ? Sides{"in A", "in B"} : Sides();
  const Header& expected = log.header();
  std::vector<Evidence> files = file_evidence(expected, actual, sides);
  if (!is_failure(finding.verdict)) return files;
  std::vector<Evidence> evidence;
  if (finding.step) {
    const auto changes_in = [&finding](LogReader* each) {
      return each != nullptr
                 ? changes_between(*each, finding.earliest_step.value_or(*finding.step), *finding.step + 1)
                 : std::map<std::uint64_t, StepChanges>();
    };
    const auto first = changes_in(&log);
    const auto second = changes_in(actual_log);
    add_changes(first, second, sides.expected, evidence);
    add_changes(second, first, sides.actual, evidence);
  }
  evidence.insert(evidence.end(), files.begin(), files.end());
  for (Evidence& variable : environment_evidence(expected, actual, sides))
    evidence.push_back(std::move(variable));
  if (expected.build_id.empty() || actual.build_id.empty()) return evidence;
  constexpr std::size_t shown = 12;
  evidence.push_back(
      {"build", expected.build_id == actual.build_id
                    ? fmt::format("the same program ran {} and {}: its build id is {}", sides.expected,
                                  sides.actual, actual.build_id.substr(0, shown))
                    : fmt::format("another program ran {} than {}: the build ids are {} and {}",
                                  sides.expected, sides.actual, expected.build_id.substr(0, shown),
                                  actual.build_id.substr(0, shown))});
  return evidence;
}

}  // namespace steplog::cli
