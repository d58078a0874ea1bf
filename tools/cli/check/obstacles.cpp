// The part of the Experimenter that says why a cause could not be tried, or was not really varied.

#include <algorithm>

#include "cli/check/experiments.hpp"

namespace steplog::cli {

std::string Experimenter::obstacle_before(CauseKind kind) const {
  using enum CauseKind;
  const Reply& game = baseline_.run().reply;
  const Header& header = baseline_.summary().header;
  // A game that embeds Python, or calls the C API from it, shows that by reading the variable.
  const std::vector<std::string>& variables = baseline_.run().variables;
  if (kind == hash_order && language_of(header) != Language::lua) {
    const bool is_python =
        is_scripted(header) || std::count(variables.begin(), variables.end(), hash_seed_variable) != 0;
    return is_python ? "" : "the game runs no Python, and does not use steplog's module for Lua";
  }
  if (!can_have(kind, header)) return "an interpreter starts afresh each time";
  if (kind == unsaved_state) {
    if (!game.can_load) {
      if (is_scripted(header)) return "the game cannot load: its state was given to start as not loadable";
      return language_of(header) == Language::c
                 ? "the game cannot load: set loadable, or save and load, in the state's steplog_value"
                 : "the game cannot load: pass steplog::with_loading to Session::start";
    }
    return baseline_.restore_points().empty() ? "the recording is too short to restore in" : "";
  }
  if (kind == draw_changes_state) {
    return game.can_draw || game.offers_time || game.state_lasts ? "" : nothing_to_watch;
  }
  return kind == locale || kind == environment || kind == cpu_math || kind == float_mode
             ? ""
             : runner_.probe_problem();
}

std::string Experimenter::obstacle_after(CauseKind kind, const Observation& first) const {
  using enum CauseKind;
  const Reply& game = baseline_.run().reply;
  Pairs pinned = baseline_.summary().header.build;
  Pairs varied = first.run.reply.header.build;
  if (kind == cpu_math && !first.departure && varied["libm_fingerprint"] == pinned["libm_fingerprint"]) {
    return "this machine's math library has no other code to choose";
  }
  if (kind == locale && !first.departure && !runner_.probe_problem().empty() && pinned["os"] != "linux") {
    return "another locale can be made only for glibc";
  }
  if (kind != process_state) return "";
  if (first.run.passes < 2 && !first.departure)
    return "the game did not return from main, so it could not be run a second time";
  const bool keeps_world = game.owns_loop && (game.state_is_global || !game.state_lasts);
  if (!first.departure) return "";
  // A second run that hangs or quits at once has shown no other state. Usually a flag from the first run
  // still tells the game or its threads to quit.
  const Finding& departure = *first.departure;
  if (departure.verdict == Verdict::timed_out) return "the game hangs when its main is run again";
  const bool quits_at_once = departure.verdict == Verdict::exited_early && departure.steps_checked == 0;
  return quits_at_once || (!departure.step && (keeps_world || departure.verdict != Verdict::start_differs))
             ? "the game's main does not start afresh when it is run again"
             : "";
}

// Runs that show nothing rule a cause out only if its conditions were really varied.
std::string Experimenter::what_was_not_varied(CauseKind kind, const std::vector<Observation>& seen) const {
  using enum CauseKind;
  for (const Observation& each : seen) {
    const Finding& finding = each.run.reply.finding;
    if (is_unjudged(finding.verdict) && !each.conditions.may_be_fatal)
      return fmt::format("{}, the game fails: {}", each.conditions.description, finding.message);
  }
  const PinnedRun& pinned = baseline_.run();
  if (kind == uninitialized_memory || kind == address_order) {
    if (!runner_.heap_problem().empty()) return runner_.heap_problem();
    if (pinned.hides_heap && (kind == address_order || !pinned.uses_hooks)) {
      return fmt::format(
          "the game's malloc or new goes past the probe, so its heap was not varied{}",
          kind == address_order ? "" : "; have its allocator call the hooks for fresh and freed blocks");
    }
  }
  const auto moved_stack = [&](const Observation& each) {
    return each.run.stack_address != pinned.stack_address;
  };
  if (kind == address_order && std::none_of(seen.begin(), seen.end(), moved_stack))
    return "the stack could not be moved";
  const auto has_loaded = [](const Observation& each) {
    const std::vector<Warning>& warnings = each.run.reply.finding.warnings;
    return std::any_of(warnings.begin(), warnings.end(),
                       [](const Warning& w) { return w.kind == Warning::Kind::skipped_steps; });
  };
  if (kind == unsaved_state && pinned.reply.final && std::none_of(seen.begin(), seen.end(), has_loaded))
    return "the game saved no state that could be loaded";
  return "";
}

Experiment Experimenter::found_nothing(CauseKind kind, const std::vector<Observation>& seen) const {
  using enum CauseKind;
  const Reply& game = baseline_.run().reply;
  if (kind == draw_changes_state && !game.can_draw && !game.offers_time && !seen.back().run.reply.state_lasts)
    return {kind, nothing_to_watch, {}};
  const std::string obstacle = obstacle_after(kind, seen[0]);
  return {kind, obstacle.empty() ? what_was_not_varied(kind, seen) : obstacle, {}};
}

}  // namespace steplog::cli
