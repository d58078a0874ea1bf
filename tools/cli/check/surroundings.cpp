#include "cli/check/surroundings.hpp"

#include <algorithm>

#include "cli/check/baseline.hpp"
#include "cli/report/evidence.hpp"
#include "log/language.hpp"
#include "os/system.hpp"
#include "value/describe.hpp"

namespace steplog::cli {
namespace {

// Each costs a run.
constexpr std::size_t max_varied = 24;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [text](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_systems_own(const std::string& path) {
  return starts_with_any(path, {"/proc/", "/sys/", "/dev/", "/etc/", "/run/", "/lib", "/usr/lib/",
                                "/usr/lib64/", "/usr/share/fonts", "/usr/share/locale", "/usr/share/zoneinfo",
                                "/usr/share/X11", "/usr/share/icons"}) ||
         path.find(".steplog") != std::string::npos;
}

// An interpreter looks for hundreds of files, and hiding a module would only stop the game.
bool is_interpreters_own(const std::string& path, Language language) {
  const auto has = [&path](const char* part) { return path.find(part) != std::string::npos; };
  const bool is_save_folder_of_love =
      from_utf8(path).parent_path().filename() == "love" && !from_utf8(path).has_extension();
  if (language == Language::lua)
    return path.ends_with(".lua") || path.ends_with(".so") || has("/bin/love") || is_save_folder_of_love;
  return has("/lib/python") || has("-packages/") || has("__pycache__") || has("/bin/python") ||
         has("/bin/Modules/") || path.ends_with("pyvenv.cfg") || path.ends_with("pybuilddir.txt") ||
         (language == Language::python && (path.ends_with(".py") || path.ends_with(".so")));
}

// A log is a stranger's file, and a locale or a zone that is a path would be loaded.
bool is_plain_value(const std::string& value) {
  const auto is_allowed = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+.,:@=;<>/").find(c) != std::string_view::npos;
  };
  return value.size() <= 256 && std::all_of(value.begin(), value.end(), is_allowed) &&
         !starts_with_any(value, {"/", ":/"}) && value.find("..") == std::string::npos;
}

Conditions environment_of(const Pairs& values, std::string_view whose) {
  Conditions conditions;
  std::vector<std::string> changes;
  for (const char* name : logged_variables) {
    const auto found = values.find(name);
    const std::optional<std::string> value =
        found != values.end() ? std::optional(found->second) : std::nullopt;
    const bool is_safe =
        !value ||
        (is_plain_value(*value) && (std::string_view(name) == "TZ" || value->find('/') == std::string::npos));
    conditions.environment[name] = is_safe ? value : get_environment(name);
    if (is_safe && value != get_environment(name))
      changes.push_back(value ? cat(name, '=', *value) : cat("no ", name));
  }
  conditions.description =
      fmt::format("with {}{}", changes.empty() ? "the same variables" : listed(changes), whose);
  return conditions;
}

// Most machines set their zone without TZ, whose sign is the opposite of the offset's.
Pairs players_variables(const Header& recording) {
  Pairs values = recording.environment;
  const std::string offset = values["utc_offset"];
  if (offset.size() == 5 && offset != format_time(std::time(nullptr), "%z", TimeZone::local))
    values.emplace("TZ", fmt::format("<{}>{}{}:{}", offset, offset[0] == '-' ? '+' : '-', offset.substr(1, 2),
                                     offset.substr(3)));
  return values;
}

Conditions replacing_file(const std::string& path, const Path& stand_in, std::string description,
                          std::string name) {
  return {.description = std::move(description),
          .probe = ",contain=1",
          .environment = {{"STEPLOG_PROBE_FILE", path}, {"STEPLOG_PROBE_STAND_IN", to_utf8(stand_in)}},
          .may_be_fatal = true,
          .name = std::move(name),
          .only_explains = true};
}

// The player's file may have held the very number that the state came to have.
std::string likely_contents(const Finding& failure) {
  for (const Difference& field : failure.fields) {
    if (field.change != Change::value || field.expected.empty()) continue;
    const Tree value(field.expected);
    if (is_scalar(value.root().tag())) return describe_without_labels(value.root());
  }
  return "7";
}

}  // namespace

bool Question::is_at_failure(const Finding& departure) const {
  if (!failure.step || !departure.step) return failure.step == departure.step;
  return *departure.step >= failure.earliest_step.value_or(*failure.step) && *departure.step <= *failure.step;
}

bool Question::is_like_log(const Finding& departure) const {
  if (departure.step != failure.step) return false;
  if (failure.verdict == Verdict::incomplete) return departure.verdict == Verdict::crashed;
  if (failure.verdict == Verdict::crashed) return departure.message == no_crash_message;
  return departure.actual_hash && departure.actual_hash == failure.expected_hash;
}

bool Question::is_alike(const Finding& departure) const {
  const auto has_failed = [this](const Difference& field) {
    return std::any_of(failure.fields.begin(), failure.fields.end(), [&field](const Difference& other) {
      return field.path.general().overlaps(other.path.general());
    });
  };
  return is_like_log(departure) ||
         (is_at_failure(departure) && !departure.fields.empty() &&
          std::all_of(departure.fields.begin(), departure.fields.end(), has_failed));
}

std::vector<Conditions> folder_orders(const Header& recording, const Path& folder) {
  std::vector<Conditions> all{{"with folders listed in the opposite order", ",order=1"},
                              {"with folders listed by name", ",order=2"}};
  std::string orders;
  for (const auto& file : recording.files) {
    if (file.second.starts_with(folder_prefix))
      orders += cat('/', file.second.substr(folder_prefix.size()), '/', '\0');
  }
  if (orders.empty()) return all;
  write_file(folder / "orders", bytes_of(orders));
  all.push_back({.description = "with folders listed in the player's order",
                 .probe = ",order=3",
                 .environment = {{"STEPLOG_PROBE_ORDERS", to_utf8(folder / "orders")}},
                 .is_players = true});
  return all;
}

std::vector<Conditions> environments(const Header& recording) {
  std::vector<Conditions> all{
      environment_of({{"LANG", "de_DE.UTF-8"}, {"LANGUAGE", "de"}, {"TZ", "<+13>-13"}}, ""),
      environment_of({{"LANG", "ja_JP.UTF-8"}, {"LANGUAGE", "ja"}, {"TZ", "<-11>11"}}, "")};
  if (!recording.environment.empty())
    all.emplace_back(environment_of(players_variables(recording), ", as the player had")).is_players = true;
  return all;
}

Conditions without_file(const std::string& path, const Path& folder) {
  return replacing_file(path, folder / "no-such-file", "without the file " + shown_path(path),
                        "files/without:" + shown_path(path));
}

Conditions with_file(const std::string& path, const std::string& text, const Path& folder) {
  const Path stand_in = folder / ("stand-in-" + hex(xxh3(text.data(), text.size())));
  write_file(stand_in, bytes_of(text + '\n'));
  return replacing_file(path, stand_in, fmt::format("with a file {} that holds {}", shown_path(path), text),
                        fmt::format("files/with:{}:{}", text, shown_path(path)));
}

Conditions without_variable(const std::string& name) {
  return {.description = "without the variable " + name,
          .probe = ",contain=1",
          .environment = {{"STEPLOG_PROBE_VARIABLE", name}},
          .may_be_fatal = true,
          .name = "environment/without:" + name,
          .only_explains = true};
}

std::optional<std::string> name_among(const Pairs& files, const std::string& path) {
  if (const std::string shown = shown_path(path); files.contains(shown)) return shown;
  // The game may have another working folder, or have named the file by an absolute path.
  for (std::size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (files.contains(path.substr(slash + 1))) return path.substr(slash + 1);
  }
  return std::nullopt;
}

std::vector<std::string> unlisted_among(const std::vector<std::string>& paths, const Header& recording) {
  std::vector<std::string> unlisted;
  std::copy_if(paths.begin(), paths.end(), std::back_inserter(unlisted),
               [&recording](const std::string& path) {
                 return !is_systems_own(path) && !is_interpreters_own(path, language_of(recording)) &&
                        !name_among(recording.files, path);
               });
  return unlisted;
}

std::string shown_path(const std::string& path) {
  std::error_code ignored;
  const Path relative = from_utf8(path).lexically_relative(std::filesystem::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? path : to_utf8(relative);
}

std::vector<Conditions> file_changes(const PinnedRun& run, const Header& recording, const Question& question,
                                     const Path& folder) {
  Pairs differing;
  for (const std::string& name : question.differing_files) differing[name];
  std::vector<std::string> paths;
  std::copy_if(run.files.begin(), run.files.end(), std::back_inserter(paths),
               [&differing](const std::string& path) { return name_among(differing, path).has_value(); });
  const std::size_t known_to_differ = paths.size();
  for (const std::string& path : unlisted_among(run.files, recording)) {
    if (!name_among(differing, path)) paths.push_back(path);
  }
  std::vector<Conditions> all;
  for (std::size_t i = 0; i < std::min(paths.size(), max_varied); ++i) {
    const std::size_t before = all.size();
    std::error_code ignored;
    if (std::filesystem::is_directory(from_utf8(paths[i]), ignored)) continue;
    if (std::filesystem::exists(from_utf8(paths[i]), ignored)) all.push_back(without_file(paths[i], folder));
    all.push_back(with_file(paths[i], likely_contents(question.failure), folder));
    for (Conditions& conditions : std::span(all).subspan(before))
      conditions.is_known_to_differ = i < known_to_differ;
  }
  return all;
}

std::vector<std::string> unlogged_variables(const PinnedRun& run) {
  std::vector<std::string> names;
  std::copy_if(
      run.variables.begin(), run.variables.end(), std::back_inserter(names), [](const std::string& name) {
        return std::find(logged_variables.begin(), logged_variables.end(), name) == logged_variables.end() &&
               !starts_with_any(name, {"LD_", "GLIBC", "MALLOC_", "PYTHON", "LUA_"});
      });
  return names;
}

std::vector<Conditions> variable_changes(const PinnedRun& run) {
  std::vector<Conditions> all;
  for (const std::string& name : unlogged_variables(run)) {
    if (get_environment(name.c_str()) && all.size() < max_varied) all.push_back(without_variable(name));
  }
  return all;
}

}  // namespace steplog::cli
