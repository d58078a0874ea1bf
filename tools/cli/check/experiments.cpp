#include "cli/check/experiments.hpp"

#include <algorithm>

#include "cli/corpus/corpus.hpp"
#include "cli/symbols/call_sites.hpp"
#include "compare/checkpoints.hpp"

namespace steplog::cli {
namespace {

using enum CauseKind;

constexpr const char* nothing_to_watch =
    "the game cannot be drawn, and its state is not one lasting object that can be watched";

std::string what_happens(const Finding& finding) {
  if (finding.verdict == Verdict::start_differs) return "the state differs before the first step";
  return finding.verdict == Verdict::diverged && finding.actual_hash
             ? fmt::format("the run departs at step {}", *finding.step)
             : finding.message;
}

template <class Observations>
auto earliest(Observations& all) {
  const auto position = [](const auto& seen) {
    return seen.departure ? position_of(*seen.departure) : ~std::uint64_t{0};
  };
  return std::min_element(all.begin(), all.end(),
                          [&](const auto& a, const auto& b) { return position(a) < position(b); });
}

template <class Observations>
std::size_t count_departures(const Observations& all) {
  return static_cast<std::size_t>(
      std::count_if(all.begin(), all.end(), [](const auto& seen) { return seen.departure; }));
}

}  // namespace

Experimenter::Experimenter(PinnedRunner& runner, const Baseline& baseline, const LogSummary& recording,
                           unsigned jobs)
    : runner_(runner), baseline_(baseline), recording_(recording), jobs_(jobs) {
  controls_ = observe(
      std::vector<Conditions>(baseline.run().uses_threads ? 4 : 2, {"with every condition the same"}));
}

std::vector<Experimenter::Observation> Experimenter::observe(const std::vector<Conditions>& all) {
  std::vector<Observation> seen(all.size());
  run_parallel(all.size(), jobs_, [&](std::size_t i) {
    seen[i].conditions = all[i];
    seen[i].run = runner_.run(baseline_.request(), all[i]);
    seen[i].departure = baseline_.departure(seen[i].run);
    if (all[i].may_be_fatal && seen[i].departure && !seen[i].departure->actual_hash)
      seen[i].departure.reset();
  });
  return seen;
}

bool Experimenter::has_noise() const { return count_departures(controls_) != 0; }

bool Experimenter::precedes_noise(const Finding& finding) const {
  const std::optional<Finding>& noise = earliest(controls_)->departure;
  return !noise || position_of(finding) < position_of(*noise);
}

// Under pinned conditions a real cause shows at the same step every time, and a stray thread does not.
bool Experimenter::comes_again(const Observation& seen) {
  const auto again = observe(std::vector(baseline_.run().uses_threads ? 3 : 1, seen.conditions));
  return std::all_of(again.begin(), again.end(), [&](const Observation& o) {
    return o.departure && o.departure->step == seen.departure->step;
  });
}

std::string Experimenter::obstacle_before(CauseKind kind) const {
  const Reply& game = baseline_.run().reply;
  if (kind == unsaved_state) {
    if (!game.can_load) {
      return uses_c_api(baseline_.summary().header)
                 ? "the game cannot load: set loadable, or save and load, in the state's steplog_value"
                 : "the game cannot load: pass steplog::with_loading to Session::start";
    }
    return baseline_.restore_points().empty() ? "the recording is too short to restore in" : "";
  }
  if (kind == draw_changes_state) {
    return game.can_draw || game.offers_time || game.state_lasts ? "" : nothing_to_watch;
  }
  return kind == locale || kind == cpu_math || kind == float_mode ? "" : runner_.probe_problem();
}

std::string Experimenter::obstacle_after(CauseKind kind, const Observation& first) const {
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

// A restored game, or a second run, finds other leftovers in its memory than the first did. If what it then
// computes changes with those leftovers, the cause is that it reads them.
std::optional<Experimenter::Observation> Experimenter::blame_memory(const Observation& seen) {
  if (!runner_.probe_problem().empty() || !seen.departure->actual_hash || has_noise()) return std::nullopt;
  std::vector<Conditions> others(2, seen.conditions);
  others[0].probe += ",fill=85";
  others[1].random_addresses = true;
  const std::vector<Observation> varied = observe(others);
  for (std::size_t i = 0; i < others.size(); ++i) {
    const std::optional<Finding>& departure = varied[i].departure;
    if (departure && departure->step == seen.departure->step &&
        departure->actual_hash == seen.departure->actual_hash)
      continue;
    // If the unbroken run changes too, that is another cause, which has an experiment of its own.
    Conditions unbroken{.probe = i == 0 ? ",fill=85" : "", .random_addresses = others[i].random_addresses};
    if (observe({unbroken})[0].departure) continue;
    Observation blamed = seen;
    blamed.conditions.description += ", where its result changes with what was left in memory";
    return blamed;
  }
  return std::nullopt;
}

std::vector<Conditions> Experimenter::restores() const {
  // Far enough for slow effects to show, and no further, or the work would grow with the square of the
  // length.
  const std::uint64_t horizon = std::max<std::uint64_t>(10'000, baseline_.summary().finished_steps / 4);
  std::vector<Conditions> all;
  for (const std::uint64_t step : baseline_.restore_points()) {
    all.push_back(
        {.description = fmt::format("in a fresh game that loads the state saved before step {}", step),
         .adjust = [=](Request& request) {
           request.start_from = step;
           request.stop_before = std::min(request.stop_before.value_or(step + horizon), step + horizon);
         }});
  }
  return all;
}

Experiment Experimenter::run(CauseKind kind) {
  if (std::string obstacle = obstacle_before(kind); !obstacle.empty()) return {kind, std::move(obstacle), {}};
  if (kind == float_mode) return {kind, "", watch_float_mode()};
  if (kind == thread_order && !baseline_.run().uses_threads) return {kind, "", {}};
  const Reply& game = baseline_.run().reply;
  if (kind == draw_changes_state) {
    std::optional<Cause> changed = watch_between_steps();
    if (changed) return {kind, "", std::move(changed)};
    if (!game.can_draw && !game.offers_time && game.final)
      return {kind, state_was_watched_ ? "" : nothing_to_watch, {}};
  }

  std::vector<Conditions> conditions =
      kind == unsaved_state ? restores() : variations(kind, runner_.folder().path());
  // A second run that waits for threads which have quit would otherwise take the whole timeout.
  if (kind == process_state) conditions[0].timeout_seconds = 5 + 4 * baseline_.run().seconds;
  std::vector<Observation> seen = observe(conditions);
  if (std::string obstacle = obstacle_after(kind, seen[0]); !obstacle.empty())
    return {kind, std::move(obstacle), {}};
  const std::string tally = fmt::format("{} of {} {} differed", count_departures(seen), seen.size(),
                                        kind == unsaved_state ? "restores" : "runs");
  // Noise that strikes every run at one step is not the work of threads.
  const bool noise_is_steady =
      count_departures(controls_) == controls_.size() &&
      std::all_of(controls_.begin(), controls_.end(), [&](const Observation& control) {
        return control.departure->step == controls_[0].departure->step;
      });
  constexpr int most_retried = 3;
  for (int tries = 0; tries < most_retried && earliest(seen)->departure; ++tries) {
    Observation& first = *earliest(seen);
    const bool stands_out = precedes_noise(*first.departure);
    if (kind == thread_order ? stands_out || !noise_is_steady : stands_out && comes_again(first)) {
      if (const auto blamed =
              kind == unsaved_state || kind == process_state ? blame_memory(first) : std::nullopt)
        return {kind, "a read of unset memory hides it; fix that first",
                cause_from(uninitialized_memory, *blamed), uninitialized_memory};
      Cause cause = cause_from(kind, first);
      if (kind == thread_order || kind == unsaved_state) cause.evidence += "; " + tally;
      return {kind, "", std::move(cause)};
    }
    first.departure.reset();
  }
  const std::optional<Finding>& noise = earliest(controls_)->departure;
  return {kind,
          noise ? fmt::format("runs differ by themselves from step {}, so nothing later could be seen",
                              noise->step.value_or(0))
                : what_was_not_varied(kind, seen),
          {}};
}

bool Experimenter::plain_runs_agree() const {
  const TempFolder folder;
  Request request = baseline_.request();
  request.keep_going = true;
  request.record = path_for_game(folder / "plain");
  const Conditions plain{.plain = true};
  if (runner_.run(request, plain).death) return false;
  request = replay_request(folder / "plain");
  for (int replay = 0; replay < 3; ++replay) {
    if (!steps_matched(runner_.run(request, plain).reply.finding.verdict)) return false;
  }
  return true;
}

Experiment Experimenter::run_unknown(bool explained) {
  std::vector<Observation> seen = controls_;
  if (!explained && count_departures(seen) == 0) {
    seen = observe(
        std::vector<Conditions>(2, {.description = "in a plain run, with nothing pinned", .plain = true}));
  }
  if (!earliest(seen)->departure) return {unknown, "", {}};
  if (!has_noise() && plain_runs_agree()) {
    disturbance_ = earliest(seen)->departure;
    return {unknown, "", {}};
  }
  Cause cause = cause_from(unknown, *earliest(seen));
  if (controls_[0].run.stack_address != baseline_.run().stack_address)
    cause.evidence += "; addresses could not be pinned on this machine, so it may be those";
  cause.evidence += fmt::format("; {} of {} runs differed", count_departures(seen), seen.size());
  return {unknown, "", std::move(cause)};
}

Cause Experimenter::cause_from(CauseKind kind, const Observation& seen) {
  Cause cause;
  cause.finding = *seen.departure;
  cause.evidence = fmt::format("{}, {}", seen.conditions.description, what_happens(cause.finding));
  if (kind == entropy || kind == wall_clock) cause.sites = sites_that_matter(kind, seen);
  Request request = baseline_.request();
  if (seen.conditions.adjust) seen.conditions.adjust(request);
  cause.restored_at = request.start_from;
  if (cause.restored_at && cause.finding.verdict == Verdict::start_differs) {
    cause.finding.step = *cause.restored_at - 1;
    cause.evidence = cause.finding.message;
  }

  // The log has only fingerprints, so both runs are made again, to give up their states.
  const bool lacks_values =
      !cause.finding.fields.empty() && cause.finding.fields[0].change == Change::fingerprint;
  if (!lacks_values || !cause.finding.step) return cause;
  const Reply actual = baseline_.replay(runner_, seen.conditions).with_state().run().reply;
  const Reply expected = baseline_.replay(runner_).state_before(*cause.finding.step + 1);
  if (expected.finding.verdict == Verdict::match && actual.finding.step == cause.finding.step &&
      !actual.state.empty() && !expected.state.empty()) {
    compare_states(expected.state, actual.state, cause.finding);
  }
  return cause;
}

// A game may read the clock in many places and use only one, so each is varied alone.
std::vector<CallSite> Experimenter::sites_that_matter(CauseKind kind, const Observation& seen) {
  constexpr std::size_t most_sites = 32;
  Conditions traced = seen.conditions;
  traced.adjust = [stop = std::max(position_of(*seen.departure), baseline_.summary().first_index)](
                      Request& request) { request.stop_before = stop; };
  traced.probe += ",trace=1";
  std::vector<ProbedSite> sites = runner_.run(baseline_.request(), traced).sites;
  std::erase_if(
      sites, [kind](const ProbedSite& site) { return site.kind != (kind == entropy ? "entropy" : "clock"); });
  if (sites.size() > most_sites) sites.erase(sites.begin(), sites.end() - most_sites);
  if (sites.size() <= 1) return locate(sites);

  std::vector<Conditions> alone;
  for (const ProbedSite& site : sites) {
    alone.push_back(traced);
    alone.back().probe += ",site=" + site.id;
    // A deadline from one clock may never come on another.
    alone.back().timeout_seconds = 1 + 4 * seen.run.seconds;
  }
  const std::vector<Observation> results = observe(alone);
  std::vector<ProbedSite> guilty;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (results[i].departure) guilty.push_back(sites[i]);
  }
  return locate(guilty.empty() ? sites : guilty);
}

std::optional<Cause> Experimenter::watch_between_steps() {
  Request request = baseline_.request();
  request.watch_between_steps = true;
  request.draws = 1;
  request.keep_going = true;
  const Reply watched = runner_.run(request).reply;
  const Finding& changed = watched.outside_change;
  state_was_watched_ = watched.state_lasts;
  if (!changed.step) return std::nullopt;
  Cause cause;
  cause.finding = changed;
  cause.evidence = fmt::format("the state changes outside any step, between steps {} and {}",
                               *changed.step - 1, *changed.step);
  // Drawing before the first step is seen only by its effect on that step.
  const std::vector<Observation> drawn = observe(
      {{.description = "with a frame drawn before each step", .adjust = [](Request& r) { r.draws = 1; }}});
  const std::optional<Finding>& departure = drawn[0].departure;
  return departure && departure->step < changed.step && precedes_noise(*departure)
             ? cause_from(draw_changes_state, drawn[0])
             : cause;
}

std::optional<Cause> Experimenter::watch_float_mode() const {
  Cause cause;
  for (const LogSummary* run : {&baseline_.summary(), &recording_}) {
    if (run->float_modes.empty()) continue;
    cause.finding.step = run->float_modes[0].step;
    cause.evidence = fmt::format("{}the floating-point mode changed to '{}' in step {}",
                                 run == &recording_ ? "while it was recorded, " : "",
                                 run->float_modes[0].text, run->float_modes[0].step);
    return cause;
  }
  if (baseline_.summary().first_float_mode == recording_.first_float_mode) return std::nullopt;
  cause.evidence = fmt::format("the floating-point mode is '{}', and was '{}' when recorded",
                               baseline_.summary().first_float_mode, recording_.first_float_mode);
  return cause;
}

}  // namespace steplog::cli
