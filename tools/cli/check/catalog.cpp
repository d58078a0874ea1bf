#include "cli/check/catalog.hpp"

#include <array>

namespace steplog::cli {
namespace {

struct Description {
  std::string_view name;
  std::string_view fix;
  /// For a game that uses the C API, if it differs.
  std::string_view c_fix{};
};

constexpr std::array<Description, cause_kinds> descriptions{{
    {"uninitialized-memory",
     "Give every member and local a value, and look for a reference that outlives its object; Valgrind or a "
     "sanitizer shows the read."},
    {"entropy",
     "Draw from a steplog::Random that is part of the state, or let the value in through capture().",
     "Draw from a generator that is part of the state, or let the value in through steplog_capture."},
    {"wall-clock", "Count steps instead of time, or let the value in through capture().",
     "Count steps instead of time, or let the value in through steplog_capture."},
    {"address-order", "Order and hash by an id, never by a pointer."},
    {"thread-order",
     "Give each task a slot of its own, split the work by a fixed number, and combine the results in a fixed "
     "order on a fixed step."},
    {"locale", "Parse and print numbers with std::from_chars and std::to_chars, which have no locale.",
     "Leave LC_NUMERIC at \"C\" while the simulation parses or prints numbers."},
    {"cpu-math",
     "Replace sin, cos, exp, log and pow in the simulation with tables or polynomials of your own."},
    {"float-mode",
     "Set the floating-point mode once, before the Session, and restore it after any library that changes "
     "it."},
    {"draw-changes-state",
     "Change the state only between begin_step and end_step; give drawing a const view and a generator of "
     "its own.",
     "Change the state only between steplog_begin_step and steplog_end_step; give drawing a generator of its "
     "own."},
    {"process-state", "Move the static or global into the state."},
    {"unsaved-state", "Add what is missing to the state, and walk no hash map, whose order a load changes.",
     "Add what is missing to the state's table of fields, or to its save and load."},
    {"unknown",
     "Look for input from outside that is not captured: files, the network, the process id, the CPU's random "
     "numbers."},
}};

std::vector<Conditions> address_variations() {
  std::vector<Conditions> all;
  for (const int seed : {1, 2, 3})
    all.push_back({"with allocations in another order in memory", fmt::format(",shuffle={}", seed)});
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

}  // namespace

std::string_view cause_name(CauseKind kind) { return descriptions[static_cast<std::size_t>(kind)].name; }

bool uses_c_api(const Header& game) {
  return game.build.contains("standard_library") && game.build.at("standard_library").starts_with("C API");
}

std::string_view usual_fix(CauseKind kind, const Header& game) {
  const Description& description = descriptions[static_cast<std::size_t>(kind)];
  return uses_c_api(game) && !description.c_fix.empty() ? description.c_fix : description.fix;
}

bool has_side_effect(CauseKind a, CauseKind b) {
  using enum CauseKind;
  // These three are seen directly, and not inferred from a difference alone.
  if (a >= b || b == entropy || b == wall_clock || b == float_mode) return false;
  // Any change to a run moves its memory and its timing.
  if (a == uninitialized_memory || a == address_order || a == thread_order) return true;
  // Whatever lies outside the state is not brought back by a load, and is met differently by more frames.
  return b >= draw_changes_state && b != unknown && (a != float_mode || b == unsaved_state);
}

std::vector<Conditions> variations(CauseKind kind, const Path& folder) {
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
              {.description = "with another number of frames between steps", .adjust = [](Request& request) {
                 request.draws = 1;
                 request.steps_per_offer = 3;
               }}};
    case CauseKind::process_state: return {{"as the second run in one process", ",passes=2"}};
    default: return {};
  }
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
