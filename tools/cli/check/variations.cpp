#include "cli/check/variations.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "cli/check/surroundings.hpp"
#include "cli/logs/reading.hpp"

namespace steplog::cli {
namespace {

// A set of two strings has the pinned order under every other seed, so Python needs more tries than Lua.
std::vector<Conditions> hash_variations(Language language) {
  std::vector<Conditions> all;
  for (int variant = 1; variant <= (language == Language::lua ? 3 : 8); ++variant) {
    all.push_back({language == Language::lua ? "with pairs() and next() giving keys in another order"
                                             : fmt::format("with PYTHONHASHSEED={} and not 0", variant),
                   fmt::format(",keys={}", variant),
                   {{hash_seed_variable, cat(variant)}}});
  }
  return all;
}

std::vector<Conditions> address_variations() {
  std::vector<Conditions> all;
  // Python's own allocator would keep its objects in the same order.
  for (const int seed : {1, 2, 3}) {
    all.push_back({"with allocations in another order in memory",
                   fmt::format(",shuffle={}", seed),
                   {{"PYTHONMALLOC", "malloc"}}});
  }
  all.push_back({.description = "with the stack at another address", .stack_shift = 4096 + 48});
  all.push_back({.description = "with the program, its libraries and its stack at other addresses",
                 .random_addresses = true});
  return all;
}

std::vector<Conditions> thread_variations() {
  std::vector<Conditions> all;
  for (const int cpus : {2, 2, 2, 2, 2, 2, 3, 7}) {
    all.push_back({.description = fmt::format(
                       "on every core, with threads delayed at random, and told of {} CPUs and not 2", cpus),
                   .probe = fmt::format(",threads={},cpus={}", all.size() + 1, cpus),
                   .all_cpus = true});
    if (cpus == 2) all.back().description = "on every core, with threads delayed at random";
  }
  all.push_back({.description = "with a frame's time between steps for the other threads",
                 .probe = ",lag=1",
                 .all_cpus = true});
  all.push_back({.description = "with the other threads a frame late", .probe = ",lag=2", .all_cpus = true});
  return all;
}

// The log has the hour, as in "2026-12-30T05:00Z".
std::optional<Conditions> players_date(const Header& recording) {
  using namespace std::chrono;
  const std::string date = Pairs(recording.environment)["date"];
  const auto number = [&date](std::size_t at, std::size_t digits) {
    return static_cast<unsigned>(parse_decimal(date.substr(std::min(at, date.size()), digits)).value_or(0));
  };
  const year_month_day when{year(static_cast<int>(number(0, 4))), month(number(5, 2)), day(number(8, 2))};
  if (!when.ok() || when.year() < year(1970) || when.year() > year(2090)) return std::nullopt;
  const seconds since = sys_days(when).time_since_epoch() + hours(number(11, 2));
  return Conditions{.description = "on the player's date, " + date.substr(0, 10),
                    .probe = fmt::format(",clock=4,date={}", since.count()),
                    .may_be_fatal = true};
}

std::optional<Conditions> players_cpus(const Header& recording) {
  const std::uint64_t cpus = parse_decimal(Pairs(recording.environment)["cpus"]).value_or(0);
  if (cpus == 0 || cpus == 2 || cpus > 256) return std::nullopt;
  return Conditions{fmt::format("told of {} as the player was, and not of 2", counted(cpus, "CPU")),
                    fmt::format(",cpus={}", cpus)};
}

std::vector<Conditions> unnamed_variations(CauseKind kind, const Header& recording, const Path& folder) {
  switch (kind) {
    case CauseKind::uninitialized_memory:
      // As floats these are huge, and about -24. A tiny one would vanish in a sum.
      return {{"with fresh and freed memory holding 0x55 and not 0", ",fill=85"},
              {"with fresh and freed memory holding 0xc1 and not 0", ",fill=193"}};
    case CauseKind::entropy:
      return {{"with other random numbers from the system", ",entropy=1"},
              {"with other random numbers from the system", ",entropy=2"},
              {"with other random numbers from the system", ",entropy=3"}};
    case CauseKind::wall_clock:
      return {{"with the clocks of a slow machine on another day", ",clock=1"},
              {"with the clocks of a fast machine on another day", ",clock=2"},
              {.description = "with the clocks of a machine that stalls now and then",
               .probe = ",clock=3",
               .may_be_fatal = true},
              {.description = "with the cycle counter of a slow machine",
               .probe = ",clock=1,cycles=1",
               .may_be_fatal = true}};
    case CauseKind::hash_order: return hash_variations(language_of(recording));
    case CauseKind::address_order: return address_variations();
    case CauseKind::thread_order: return thread_variations();
    case CauseKind::locale:
      write_comma_locale(folder);
      return {{"in a locale whose decimal mark is a comma",
               "",
               {{"LC_ALL", {}}, {"LANG", "C"}, {"LC_NUMERIC", "comma"}, {"LOCPATH", to_utf8(folder)}}}};
    case CauseKind::cpu_math:
      return {{"with the math library's code for CPUs that lack FMA",
               "",
               {{"GLIBC_TUNABLES", "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2"}}}};
    case CauseKind::draw_changes_state:
      return {{.description = "with three frames for each step",
               .adjust = [](Request& request) { request.draws = 3; }},
              {.description = "with another number of frames between steps",
               .adjust =
                   [](Request& request) {
                     request.draws = 1;
                     request.steps_per_offer = 3;
                   }},
              {.description = "with a frame drawn before each step", .adjust = [](Request& request) {
                 request.draws = 1;
                 request.watch_between_steps = true;
               }}};
    case CauseKind::environment: return environments(recording);
    case CauseKind::files: return folder_orders(recording, folder);
    case CauseKind::process_state: return {{"as the second run in one process", ",passes=2"}};
    default: return {};
  }
}

}  // namespace

std::vector<Conditions> variations(CauseKind kind, const Header& recording, const Path& folder) {
  std::vector<Conditions> all = unnamed_variations(kind, recording, folder);
  const std::optional<Conditions> players = kind == CauseKind::wall_clock     ? players_date(recording)
                                            : kind == CauseKind::thread_order ? players_cpus(recording)
                                                                              : std::nullopt;
  if (players) all.emplace_back(*players).is_players = true;
  for (std::size_t i = 0; i < all.size(); ++i) all[i].name = fmt::format("{}/{}", cause_name(kind), i + 1);
  return all;
}

Conditions all_at_once(std::span<const CauseKind> kinds, std::size_t round, const Header& recording,
                       const Path& folder) {
  Conditions all{.description = "with many conditions varied at once"};
  // The locale sets the same variables as the environment, and wins over it in the second round.
  for (auto kind = kinds.rbegin(); kind != kinds.rend(); ++kind) {
    if (*kind == CauseKind::process_state || !can_have(*kind, recording) ||
        (*kind == CauseKind::locale && round != 1))
      continue;
    std::vector<Conditions> own = variations(*kind, recording, folder);
    std::erase_if(own, [](const Conditions& each) { return each.may_be_fatal && !each.is_players; });
    std::stable_partition(own.begin(), own.end(), [](const Conditions& each) { return each.is_players; });
    if (!own.empty()) all.add(own[round % own.size()]);
  }
  return all;
}

Conditions restored_at(std::uint64_t step, std::uint64_t end) {
  return {.description = fmt::format("in a fresh game that loads the state saved before step {}", step),
          .adjust =
              [=](Request& request) {
                request.start_from = step;
                request.stop_before = std::min(request.stop_before.value_or(end), end);
              },
          .name = fmt::format("{}/{}", cause_name(CauseKind::unsaved_state), step)};
}

Conditions conditions_named(const std::string& name, const Header& recording, const Path& folder) {
  const auto after = [&name](std::string_view prefix) {
    return name.starts_with(prefix) ? std::optional(name.substr(prefix.size())) : std::nullopt;
  };
  const auto absolute = [](const std::string& path) {
    return to_utf8(std::filesystem::absolute(from_utf8(path)).lexically_normal());
  };
  if (name == pinned_name) return {};
  if (const auto variable = after("environment/without:")) return without_variable(*variable);
  if (const auto file = after("files/without:")) return without_file(absolute(*file), folder);
  if (const auto both = after("files/with:"); both && both->find(':') != std::string::npos)
    return with_file(absolute(both->substr(both->find(':') + 1)), both->substr(0, both->find(':')), folder);
  if (const auto step = parse_decimal(after("unsaved-state/").value_or("")))
    return restored_at(*step, all_steps);
  for (const CauseKind kind : experiment_kinds()) {
    if (!name.starts_with(cause_name(kind))) continue;
    for (Conditions& conditions : variations(kind, recording, folder)) {
      if (conditions.name == name) return std::move(conditions);
    }
  }
  reject(fmt::format("no conditions are called '{}'; `steplog check` and `steplog why` print the name to use",
                     name));
}

// Few machines have a comma locale installed, so this writes glibc's compiled form of one category: a magic
// number, a count, the offsets of the items, and the items.
void write_comma_locale(const Path& folder) {
  using namespace std::string_view_literals;
  constexpr std::uint32_t numeric_magic = 0x20031114;
  // The decimal mark, the thousands mark, the grouping, the two marks as wide characters, and the character
  // set.
  constexpr std::array items{",\0\0\0"sv, ".\0\0\0"sv, "\3\3\0\0"sv,
                             ",\0\0\0"sv, ".\0\0\0"sv, "UTF-8\0\0\0"sv};
  Buffer file;
  file.put(numeric_magic);
  file.put(static_cast<std::uint32_t>(items.size()));
  for (std::uint32_t i = 0; i < items.size(); ++i)
    file.put(static_cast<std::uint32_t>(8 + 4 * items.size() + 4 * i));
  for (const std::string_view item : items) file.append(bytes_of(item));
  std::filesystem::create_directories(folder / "comma");
  write_file(folder / "comma" / "LC_NUMERIC", file);
}

}  // namespace steplog::cli
