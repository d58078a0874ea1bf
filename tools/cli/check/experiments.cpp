#include "cli/check/experiments.hpp"

#include <algorithm>

#include "cli/corpus/corpus.hpp"
#include "cli/symbols/call_sites.hpp"
#include "compare/checkpoints.hpp"

namespace steplog::cli {
namespace {

using enum CauseKind;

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

const std::vector<Observation>& Experimenter::controls() {
  const Conditions same{.description = "with every condition the same", .name = pinned_name};
  if (controls_.empty()) controls_ = observe(std::vector(baseline_.run().uses_threads ? 4 : 2, same));
  return controls_;
}

std::vector<Observation> Experimenter::observe(const std::vector<Conditions>& all) {
  std::vector<Observation> seen(all.size());
  run_parallel(all.size(), baseline_.run().rewrites_files() ? 1 : examination_.jobs, [&](std::size_t i) {
    seen[i].conditions = all[i];
    seen[i].run = runner_.run(baseline_.request(), all[i]);
    seen[i].departure = baseline_.departure(seen[i].run);
    std::optional<Finding>& departure = seen[i].departure;
    const bool is_players =
        departure && examination_.question && examination_.question->is_like_log(*departure);
    if (all[i].may_be_fatal && departure && !departure->actual_hash && !is_players) departure.reset();
  });
  return seen;
}

bool Experimenter::has_noise() { return count_departures(controls()) != 0; }

bool Experimenter::precedes_noise(const Finding& finding) {
  const std::optional<Finding>& noise = earliest(controls())->departure;
  return !noise || position_of(finding) < position_of(*noise);
}

// Under pinned conditions a real cause shows at the same step every time, and a stray thread does not.
bool Experimenter::comes_again(const Observation& seen) {
  const auto again = observe(std::vector(baseline_.run().uses_threads ? 3 : 1, seen.conditions));
  return std::all_of(again.begin(), again.end(), [&](const Observation& o) {
    return o.departure && o.departure->step == seen.departure->step;
  });
}

// A restored game, or a second run, finds other leftovers in its memory than the first did. If what it then
// computes changes with those leftovers, the cause is that it reads them.
std::optional<Observation> Experimenter::blame_memory(const Observation& seen) {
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
  const std::vector<std::uint64_t> points = baseline_.restore_points();
  std::vector<Conditions> all;
  for (std::size_t i = 0; i < points.size(); ++i) {
    // If they are sparing, the first runs to the end, and each of the others to the next.
    const std::uint64_t next = i == 0 || i + 1 == points.size() ? all_steps : points[i + 1];
    all.push_back(restored_at(
        points[i], baseline_.restores() == Baseline::Restores::sparing ? next : points[i] + horizon));
  }
  return all;
}

std::vector<Conditions> Experimenter::conditions_for(CauseKind kind) const {
  const PinnedRun& pinned = baseline_.run();
  const Header& header = recording_.header;
  if (kind == unsaved_state) return restores();
  if (kind == thread_order && !pinned.uses_threads) return {};
  std::vector<Conditions> all = variations(kind, header, runner_.folder().path());
  // A second run that waits for threads which have quit would otherwise take the whole timeout.
  if (kind == process_state) all[0].timeout_seconds = 5 + 4 * pinned.seconds;
  if (kind == files && pinned.folders.empty()) all.clear();
  if ((kind != files && kind != environment) || !examination_.question) return all;

  // Only the player's own conditions can explain a failure, where the log knows them.
  if (!all.empty() && all.back().is_players &&
      (kind == environment || unlisted_among(pinned.folders, header).empty()))
    all = {all.back()};
  const std::uint64_t end = std::max(position_of(examination_.question->failure), recording_.first_index);
  if (!examination_.is_thorough && end - baseline_.from().value_or(recording_.first_index) > long_log_steps)
    return all;
  for (Conditions& one : kind == files
                             ? file_changes(pinned, header, *examination_.question, runner_.folder().path())
                             : variable_changes(pinned)) {
    one.adjust = [end](Request& request) {
      request.stop_before = std::min(end, request.stop_before.value_or(end));
    };
    all.push_back(std::move(one));
  }
  return all;
}

// It takes the runs that vary one file or variable out of `seen`.
std::optional<Cause> Experimenter::explain_by_surroundings(CauseKind kind, std::vector<Observation>& seen) {
  if (!examination_.question) return std::nullopt;
  const Question& question = *examination_.question;
  std::vector<Observation> leads;
  std::copy_if(seen.begin(), seen.end(), std::back_inserter(leads), [&question](const Observation& each) {
    return each.departure && (each.conditions.only_explains ? question.is_alike(*each.departure)
                                                            : question.is_like_log(*each.departure));
  });
  std::erase_if(seen, [](const Observation& each) { return each.conditions.only_explains; });
  std::stable_partition(leads.begin(), leads.end(), [&question](const Observation& each) {
    return question.is_like_log(*each.departure);
  });
  for (const Observation& lead : leads) {
    if (!precedes_noise(*lead.departure) || !comes_again(lead)) continue;
    // Those runs may not write files, and that alone must make no difference.
    if (lead.conditions.only_explains &&
        observe({{.probe = ",contain=1", .adjust = lead.conditions.adjust}})[0].departure)
      continue;
    Cause cause = cause_from(kind, lead);
    cause.is_confirmed = cause.reproduces_log || lead.conditions.is_known_to_differ;
    if (!cause.is_confirmed)
      cause.evidence += ", in the same fields as the log; the log does not say what the player had";
    return cause;
  }
  return std::nullopt;
}

// Noise that strikes every run at one step, however its threads are timed, is not the work of threads.
bool Experimenter::is_steady_noise(const std::vector<Observation>& seen) {
  const std::optional<Finding>& first = controls()[0].departure;
  const auto departs_there = [&first](const Observation& each) {
    return first && each.departure && each.departure->step == first->step;
  };
  return std::all_of(controls_.begin(), controls_.end(), departs_there) &&
         std::all_of(seen.begin(), seen.end(), departs_there);
}

Experiment Experimenter::run(CauseKind kind) {
  if (std::string obstacle = obstacle_before(kind); !obstacle.empty()) return {kind, std::move(obstacle), {}};
  if (kind == float_mode) return {kind, "", watch_float_mode()};
  const Reply& game = baseline_.run().reply;
  if (kind == draw_changes_state) {
    std::optional<Cause> changed = watch_between_steps();
    if (changed) return {kind, "", std::move(changed)};
    if (!game.can_draw && !game.offers_time && game.final)
      return {kind, state_was_watched_ ? "" : nothing_to_watch, {}};
  }

  std::vector<Observation> seen = observe(conditions_for(kind));
  if (std::optional<Cause> cause =
          kind == files || kind == environment ? explain_by_surroundings(kind, seen) : std::nullopt)
    return {kind, "", std::move(cause)};
  if (seen.empty()) return {kind, "", {}};
  if (std::string obstacle = obstacle_after(kind, seen[0]); !obstacle.empty())
    return {kind, std::move(obstacle), {}};
  const std::string tally = fmt::format("{} of {} {} differed", count_departures(seen), seen.size(),
                                        kind == unsaved_state ? "restores" : "runs");
  const bool noise_is_steady = is_steady_noise(seen);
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
      const auto is_by_heap = [](const Observation& each) {
        return each.departure && !each.conditions.probe.empty();
      };
      if (kind == address_order && !is_scripted(baseline_.summary().header) &&
          std::none_of(seen.begin(), seen.end(), is_by_heap))
        cause.evidence +=
            "; the heap's order makes no difference, so it may be an unset local that holds an old address";
      if (kind == thread_order || kind == unsaved_state) cause.evidence += "; " + tally;
      return {kind, "", std::move(cause)};
    }
    first.departure.reset();
  }
  const std::optional<Finding>& noise = earliest(controls())->departure;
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
  std::vector<Observation> seen = controls();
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
  cause.reproduces_log = examination_.question && examination_.question->is_like_log(cause.finding);
  cause.evidence = fmt::format("{}, {}{}", seen.conditions.description, what_happens(cause.finding),
                               !cause.reproduces_log       ? ""
                               : cause.finding.actual_hash ? ", and has the log's own hash there"
                                                           : ", just as for the player");
  cause.conditions = seen.conditions.name;
  cause.from = baseline_.from();
  const bool is_lua_order = kind == hash_order && language_of(baseline_.summary().header) == Language::lua;
  if (kind == entropy || kind == wall_clock || is_lua_order) cause.sites = sites_that_matter(kind, seen);
  Request request = baseline_.request();
  if (seen.conditions.adjust) seen.conditions.adjust(request);
  if (request.start_from != baseline_.from()) cause.restored_at = request.start_from;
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
  const char* wanted = kind == entropy ? "entropy" : kind == wall_clock ? "clock" : "order";
  std::erase_if(sites, [wanted](const ProbedSite& site) { return site.kind != wanted; });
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
  const Conditions drawing = conditions_for(draw_changes_state).back();
  Request request = baseline_.request();
  request.keep_going = true;
  const Reply watched = runner_.run(request, drawing).reply;
  const Finding& changed = watched.outside_change;
  state_was_watched_ = watched.state_lasts;
  if (!changed.step) return std::nullopt;
  Cause cause;
  cause.finding = changed;
  cause.conditions = drawing.name;
  cause.from = baseline_.from();
  cause.evidence = fmt::format("the state changes outside any step, between steps {} and {}",
                               *changed.step - 1, *changed.step);
  // Drawing before the first step is seen only by its effect on that step.
  const std::vector<Observation> drawn = observe({drawing});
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
