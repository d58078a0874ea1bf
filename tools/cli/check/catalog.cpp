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
     "Give every member and local a value, and look for a reference that outlives its object or an index "
     "past the end; Valgrind or a sanitizer shows the read."},
    {"entropy",
     "Draw from a steplog::Random that is part of the state, or let the value in through capture().",
     "Draw from a generator that is part of the state, or let the value in through steplog_capture."},
    {"wall-clock", "Count steps instead of time, or let the value in through capture().",
     "Count steps instead of time, or let the value in through steplog_capture."},
    {"hash-order",
     "Sort a set of strings, or the keys of a Lua table, before the simulation goes through them. Their "
     "order differs from one process to the next."},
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
    {"environment",
     "Keep the language, the time zone and other variables out of the simulation, or let them in through "
     "capture().",
     "Keep the language, the time zone and other variables out of the simulation, or let them in through "
     "steplog_capture."},
    {"files",
     "Let what a player can change in through capture(), or give every machine the same files. Sort the "
     "entries of a folder before using them.",
     "Let what a player can change in through steplog_capture, or give every machine the same files. Sort "
     "the entries of a folder before using them."},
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
    {"outside-state",
     "Keep the step from reading it. If it belongs to the simulation, hash it, and change it only through "
     "the input."},
    {"changed-between-steps",
     "Find what writes to these fields between two steps, such as the interface, sound or drawing. Make that "
     "change through the input, or on a copy."},
    {"input-changed",
     "Finish the input before the step begins, so that the log has the input that the game acts on."},
    {"build",
     "If the rules changed on purpose, replay the log with the player's build. Otherwise look in this step "
     "for what a compiler or a library may choose: the order of arguments, overflow, sort ties, fused "
     "multiply-add."},
    {"invalid-memory",
     "Check the index against the size of that very list, and use no pointer after its block is freed."},
}};

struct ScriptFix {
  CauseKind kind;
  std::string_view python;
  /// It is empty if the advice for Python holds for Lua too.
  std::string_view lua{};
};

constexpr std::array<ScriptFix, 10> script_fixes{{
    {CauseKind::uninitialized_memory, "Make arrays with numpy.zeros or numpy.full, and not with numpy.empty.",
     "Look for unset memory in a C library or in FFI data."},
    {CauseKind::entropy,
     "Draw from a random.Random(session.seed) or a numpy.random.default_rng(session.seed) that is part of "
     "the state, or let the value in through session.capture().",
     "Draw from a generator whose numbers are in the state's table, seeded by session:seed(), or let the "
     "value in through session:capture()."},
    {CauseKind::wall_clock, "Count steps instead of time, or let the value in through session.capture().",
     "Count steps instead of time, or let the value in through session:capture(). LOVE seeds "
     "love.math.random from the time, so draw from a generator whose numbers are in the state's table."},
    {CauseKind::hash_order,
     "A set of strings has a different order in each process. Go through sorted(the_set), or keep a list or "
     "a dict instead.",
     "pairs() and next() give the keys of a table in a different order in each process, if those keys are "
     "strings or tables. Sort the keys first, or keep a list and use ipairs()."},
    {CauseKind::address_order,
     "A set of objects is ordered by their addresses, and so is whatever uses id(). Keep a list or a dict "
     "instead, or sort by an id of your own.",
     "A table whose keys are tables is ordered by their addresses, which tostring() also shows. Use an id as "
     "the key."},
    {CauseKind::locale, "Leave LC_NUMERIC at \"C\" while the simulation parses or prints numbers."},
    {CauseKind::draw_changes_state,
     "Change the state only between begin_step and end_step; give drawing a generator of its own."},
    {CauseKind::unsaved_state,
     "Put what is missing into the state, such as a global or the module random, and go through a set only "
     "with sorted(). Make again what is left out, such as images, after start(). If the state is made anew "
     "for each call, pass loadable=False to start().",
     "Put what is missing into the state's table, such as a local variable or a generator's numbers. Loading "
     "also changes the order of pairs(), even for numbers, and cannot restore a closure or a weak table. If "
     "the state is made anew for each call, pass false after it to start()."},
    {CauseKind::unknown,
     "Look for input from outside that is not captured: files, the network, the process id."},
    {CauseKind::build,
     "If the rules changed on purpose, replay the log with the player's version. Otherwise compare the two "
     "versions of this step, and those of the interpreter and its libraries."},
}};

}  // namespace

std::vector<CauseKind> experiment_kinds(CauseKind last) {
  std::vector<CauseKind> kinds;
  for (int i = 0; i <= static_cast<int>(last); ++i) kinds.push_back(static_cast<CauseKind>(i));
  return kinds;
}

std::string_view cause_name(CauseKind kind) { return descriptions[static_cast<std::size_t>(kind)].name; }

bool can_have(CauseKind kind, const Header& game) {
  if (kind == CauseKind::hash_order) return is_scripted(game);
  return !is_scripted(game) || (kind != CauseKind::process_state && kind != CauseKind::invalid_memory);
}

std::string_view usual_fix(CauseKind kind, const Header& game) {
  const Language language = language_of(game);
  for (const ScriptFix& fix : script_fixes) {
    if (fix.kind == kind && is_scripted(game))
      return language == Language::lua && !fix.lua.empty() ? fix.lua : fix.python;
  }
  const Description& description = descriptions[static_cast<std::size_t>(kind)];
  return language == Language::c && !description.c_fix.empty() ? description.c_fix : description.fix;
}

bool has_side_effect(CauseKind a, CauseKind b, bool is_script) {
  using enum CauseKind;
  // Any change to a run moves the objects of an interpreter.
  if (is_script && (a == address_order || b == address_order))
    return a != b && a == address_order && b != float_mode;
  // These three are seen directly, and not inferred from a difference alone.
  if (a >= b || b == entropy || b == wall_clock || b == float_mode) return false;
  // Any change to a run moves its memory and its timing.
  if (a == uninitialized_memory || a == address_order || a == thread_order) return true;
  // Another locale has another LANG, and another zone gives the clock another hour.
  if (b == environment) return a == locale || a == wall_clock;
  // Whatever lies outside the state is not brought back by a load, and is met differently by more frames.
  return b >= draw_changes_state && b != unknown && (a != float_mode || b == unsaved_state);
}

}  // namespace steplog::cli
