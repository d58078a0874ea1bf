#include "steplog/analysis/check/experiments.hpp"

#include <algorithm>

#include "steplog/analysis/check/call_sites.hpp"
#include "steplog/analysis/corpus.hpp"
#include "steplog/state/compare.hpp"

namespace steplog::detail {
namespace {

using enum CauseKind;

std::string what_happens(const Finding& finding) {
  if (finding.verdict == Verdict::start_differs) return "the state differs before the first step";
  return finding.verdict == Verdict::diverged && finding.actual_hash
             ? cat("the run departs at step ", *finding.step)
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

Experimenter::Experimenter(Lab& lab, const Baseline& baseline, const Survey& recording, unsigned jobs)
    : lab_(lab), baseline_(baseline), recording_(recording), jobs_(jobs) {
  controls_ = observe(
      std::vector<Conditions>(baseline.trial().uses_threads ? 4 : 2, {"with every condition the same"}));
}

std::vector<Experimenter::Observation> Experimenter::observe(const std::vector<Conditions>& all) {
  std::vector<Observation> seen(all.size());
  run_parallel(all.size(), jobs_, [&](std::size_t i) {
    seen[i].conditions = all[i];
    seen[i].trial = lab_.run(baseline_.request(), all[i]);
    seen[i].departure = baseline_.departure(seen[i].trial);
  });
  return seen;
}

bool Experimenter::precedes_noise(const Finding& finding) const {
  const std::optional<Finding>& noise = earliest(controls_)->departure;
  return !noise || position_of(finding) < position_of(*noise);
}

// Under pinned conditions a real cause shows at the same step every time, and a stray thread does not.
bool Experimenter::comes_again(const Observation& seen) {
  const auto again = observe(std::vector(baseline_.trial().uses_threads ? 3 : 1, seen.conditions));
  return std::all_of(again.begin(), again.end(), [&](const Observation& o) {
    return o.departure && o.departure->step == seen.departure->step;
  });
}

std::string Experimenter::obstacle_before(CauseKind kind) const {
  const Reply& game = baseline_.trial().reply;
  if (kind == unsaved_state) {
    if (!game.can_load) return "the game cannot load: pass steplog::with_loading to Session::start";
    return baseline_.restore_points().empty() ? "the recording is too short to restore in" : "";
  }
  if (kind == draw_changes_state) {
    return game.can_draw || game.offers_time || game.state_lasts
               ? ""
               : "the game cannot be drawn, and its state is not one lasting object that can be watched";
  }
  return kind == locale || kind == cpu_math || kind == float_mode ? "" : lab_.probe_problem();
}

std::string Experimenter::obstacle_after(CauseKind kind, const Observation& first) const {
  const Reply& game = baseline_.trial().reply;
  const Reply& varied = first.trial.reply;
  if (varied.finding.verdict == Verdict::error) return varied.finding.message;
  if (kind == cpu_math && !first.departure && varied.header.build.contains("libm_fingerprint") &&
      varied.header.build.at("libm_fingerprint") == baseline_.survey().header.build.at("libm_fingerprint")) {
    return "this machine's math library has no other code to choose";
  }
  if (kind == locale && !first.departure && !lab_.probe_problem().empty() &&
      game.header.build.at("os") != "linux") {
    return "another locale can be made only for glibc";
  }
  if (kind != process_state) return "";
  if (first.trial.passes < 2 && !first.departure)
    return "the game did not return from main, so it could not be run a second time";
  const bool keeps_world = game.owns_loop && (game.state_is_global || !game.state_lasts);
  const bool fails_at_once = first.departure && !first.departure->step;
  return fails_at_once && (keeps_world || first.departure->verdict != Verdict::start_differs)
             ? "the game's main does not start afresh when it is run again"
             : "";
}

std::vector<Conditions> Experimenter::restores() const {
  // Far enough for slow effects to show, and no further, or the work would grow with the square of the
  // length.
  const std::uint64_t horizon = std::max<std::uint64_t>(10'000, baseline_.survey().finished_steps / 4);
  std::vector<Conditions> all;
  for (const std::uint64_t step : baseline_.restore_points()) {
    all.push_back({.description = cat("in a fresh game that loads the state saved before step ", step),
                   .adjust = [=](Request& request) {
                     request.start_from = step;
                     request.stop_before =
                         std::min(request.stop_before.value_or(step + horizon), step + horizon);
                   }});
  }
  return all;
}

Experiment Experimenter::run(CauseKind kind) {
  if (std::string obstacle = obstacle_before(kind); !obstacle.empty()) return {kind, std::move(obstacle), {}};
  if (kind == float_mode) return {kind, "", watch_float_mode()};
  if (kind == thread_order && !baseline_.trial().uses_threads) return {kind, "", {}};
  const Reply& game = baseline_.trial().reply;
  if (kind == draw_changes_state) {
    std::optional<Cause> changed = watch_between_steps();
    if (changed || (!game.can_draw && !game.offers_time && game.final)) return {kind, "", std::move(changed)};
  }

  std::vector<Observation> seen =
      observe(kind == unsaved_state ? restores() : variations(kind, lab_.folder().path()));
  if (std::string obstacle = obstacle_after(kind, seen[0]); !obstacle.empty())
    return {kind, std::move(obstacle), {}};
  const std::string tally = cat(count_departures(seen), " of ", seen.size(),
                                kind == unsaved_state ? " restores" : " runs", " differed");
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
      Cause cause = cause_from(kind, first);
      if (kind == thread_order || kind == unsaved_state) cause.evidence += "; " + tally;
      return {kind, "", std::move(cause)};
    }
    first.departure.reset();
  }
  const std::optional<Finding>& noise = earliest(controls_)->departure;
  return {kind,
          noise ? cat("runs differ by themselves from step ", noise->step.value_or(0),
                      ", so nothing later could be seen")
                : "",
          {}};
}

Experiment Experimenter::run_unknown(bool explained) {
  std::vector<Observation> seen = controls_;
  if (!explained && count_departures(seen) == 0) {
    seen = observe(
        std::vector<Conditions>(2, {.description = "in a plain run, with nothing pinned", .plain = true}));
  }
  if (!earliest(seen)->departure) return {unknown, "", {}};
  Cause cause = cause_from(unknown, *earliest(seen));
  cause.evidence += cat("; ", count_departures(seen), " of ", seen.size(), " runs differed");
  return {unknown, "", std::move(cause)};
}

Cause Experimenter::cause_from(CauseKind kind, const Observation& seen) {
  Cause cause;
  cause.finding = *seen.departure;
  cause.evidence = cat(seen.conditions.description, ", ", what_happens(cause.finding));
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
  request = baseline_.request();
  request.want_state = true;
  const Reply actual = lab_.run(request, seen.conditions).reply;
  request.stop_before = *cause.finding.step + 1;
  const Reply expected = lab_.run(request).reply;
  if (expected.finding.verdict == Verdict::match && actual.finding.step == cause.finding.step &&
      !actual.state.empty() && !expected.state.empty()) {
    take_comparison(compare(Tree(expected.state).root(), Tree(actual.state).root()), cause.finding);
  }
  return cause;
}

// A game may read the clock in many places and use only one, so each is varied alone.
std::vector<CallSite> Experimenter::sites_that_matter(CauseKind kind, const Observation& seen) {
  constexpr std::size_t most_sites = 32;
  Conditions traced = seen.conditions;
  traced.adjust = [stop = std::max(position_of(*seen.departure), baseline_.survey().first_index)](
                      Request& request) { request.stop_before = stop; };
  traced.probe += ",trace=1";
  std::vector<ProbedSite> sites = lab_.run(baseline_.request(), traced).sites;
  std::erase_if(
      sites, [kind](const ProbedSite& site) { return site.kind != (kind == entropy ? "entropy" : "clock"); });
  if (sites.size() > most_sites) sites.erase(sites.begin(), sites.end() - most_sites);
  if (sites.size() <= 1) return locate(sites);

  std::vector<Conditions> alone;
  for (const ProbedSite& site : sites) {
    alone.push_back(traced);
    alone.back().probe += ",site=" + site.id;
    // A deadline from one clock may never come on another.
    alone.back().timeout_seconds = 1 + 4 * seen.trial.seconds;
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
  const Finding changed = lab_.run(request).reply.outside_change;
  if (!changed.step) return std::nullopt;
  Cause cause;
  cause.finding = changed;
  cause.evidence =
      cat("the state changes outside any step, between steps ", *changed.step - 1, " and ", *changed.step);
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
  for (const Survey* run : {&baseline_.survey(), &recording_}) {
    if (run->float_modes.empty()) continue;
    cause.finding.step = run->float_modes[0].step;
    cause.evidence =
        cat(run == &recording_ ? "while it was recorded, " : "", "the floating-point mode changed to '",
            run->float_modes[0].text, "' in step ", run->float_modes[0].step);
    return cause;
  }
  if (baseline_.survey().first_float_mode == recording_.first_float_mode) return std::nullopt;
  cause.evidence = cat("the floating-point mode is '", baseline_.survey().first_float_mode, "', and was '",
                       recording_.first_float_mode, "' when recorded");
  return cause;
}

}  // namespace steplog::detail
