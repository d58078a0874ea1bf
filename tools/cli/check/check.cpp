#include "cli/check/check.hpp"

#include <algorithm>
#include <list>

#include "cli/check/experiments.hpp"
#include "cli/check/odd_build.hpp"
#include "cli/game/command_line.hpp"
#include "cli/symbols/call_sites.hpp"
#include "cli/system/shell_words.hpp"
#include "cli/verify/verify.hpp"

namespace steplog::cli {
namespace {

std::vector<CauseKind> chosen_kinds(const std::vector<std::string>& only) {
  std::vector<CauseKind> kinds;
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < cause_kinds; ++i) {
    const auto kind = static_cast<CauseKind>(i);
    names.push_back(cause_name(kind));
    if (only.empty() || std::find(only.begin(), only.end(), cause_name(kind)) != only.end())
      kinds.push_back(kind);
  }
  for (const std::string& name : only) {
    if (std::find(names.begin(), names.end(), name) == names.end()) {
      reject(fmt::format("no cause is called '{}'; there are: {}", name, fmt::join(names, " ")));
    }
  }
  return kinds;
}

bool may_be_one_bug(const Finding& a, const Finding& b) {
  const auto shares = [&b](const Difference& x) {
    return std::any_of(b.fields.begin(), b.fields.end(), [&x](const Difference& y) {
      return x.path.general().is_within(y.path.general()) || y.path.general().is_within(x.path.general());
    });
  };
  return a.fields.empty() || b.fields.empty() || std::any_of(a.fields.begin(), a.fields.end(), shares);
}

// Whether the cause that `root` found would by itself have made `other` show a difference.
bool explains(const Experiment& root, const Experiment& other) {
  if (!root.cause || &root == &other) return false;
  if (root.found == other.found) return &root < &other;
  if (!has_side_effect(root.found, other.found)) return false;
  const Finding& seen = root.cause->finding;
  if (root.found == CauseKind::float_mode) return other.cause->restored_at > seen.step;
  // A state is saved before it is changed between steps, so a restored game lacks that change, in whichever
  // field.
  if (root.found == CauseKind::draw_changes_state && other.cause->restored_at >= seen.step.value_or(0))
    return true;
  return may_be_one_bug(seen, other.cause->finding);
}

// The probe cannot see into a pool of the game's own. If runs differ for a reason that such a pool could
// explain, it is no use to have found nothing in the probe's heap.
void doubt_memory(const PinnedRun& baseline, std::vector<Experiment>& experiments) {
  const auto found = [&](CauseKind kind) {
    return std::any_of(experiments.begin(), experiments.end(),
                       [&](const Experiment& e) { return e.cause && e.found == kind; });
  };
  if (baseline.uses_hooks || (!found(CauseKind::unknown) && !found(CauseKind::address_order))) return;
  for (Experiment& experiment : experiments) {
    if (experiment.kind != CauseKind::uninitialized_memory || experiment.cause ||
        !experiment.obstacle.empty())
      continue;
    experiment.obstacle =
        "nothing showed in the heap or on the stack, but a pool of the game's own is not seen unless it "
        "calls the hooks for fresh and freed blocks";
  }
}

void take_experiments(const std::vector<Experiment>& experiments, const Game& game, const Header& header,
                      Outcome& outcome) {
  CheckFacts& check = *outcome.check;
  for (const Experiment& experiment : experiments) {
    const std::string name(cause_name(experiment.kind));
    if (!experiment.obstacle.empty()) check.not_tried[name] = experiment.obstacle;
    const auto root = std::find_if(experiments.begin(), experiments.end(), [&](const Experiment& other) {
      return experiment.cause && explains(other, experiment);
    });
    if (root != experiments.end()) {
      check.not_tried[name] =
          fmt::format("it cannot be told from a side effect of {}; fix that first", cause_name(root->found));
    } else if (experiment.cause) {
      Cause& cause = check.causes.emplace_back(*experiment.cause);
      cause.name = cause_name(experiment.found);
      cause.fix = usual_fix(experiment.found, header);
      cause.command = fmt::format("{} --only {}", command_line("check", game, outcome.recording), name);
    } else if (experiment.obstacle.empty() && experiment.kind != CauseKind::unknown) {
      check.ruled_out.push_back(name);
    }
  }
  for (const Cause& cause : check.causes) {
    std::erase(check.ruled_out, cause.name);
    check.not_tried.erase(cause.name);
  }
  std::stable_sort(check.causes.begin(), check.causes.end(), [](const Cause& a, const Cause& b) {
    return position_of(a.finding) < position_of(b.finding);
  });
}

void call_nondeterministic(const Path& recording, const Game& game, Outcome& outcome) {
  const Cause& first = outcome.check->causes[0];
  const Finding plain = std::exchange(outcome.finding, first.finding);
  outcome.notes.push_back(plain.verdict == Verdict::match
                              ? "a plain replay of the recording happens to match"
                              : fmt::format("a plain replay of the recording gives {}: {}",
                                            to_string(plain.verdict), plain.message));
  outcome.finding.verdict = Verdict::nondeterministic;
  outcome.finding.warnings.clear();
  std::vector<std::string_view> names;
  for (const Cause& cause : outcome.check->causes) names.emplace_back(cause.name);
  outcome.finding.message = fmt::format("the game does not repeat: {}", fmt::join(names, ", "));

  LogReader log(recording);
  add_context(log, outcome);
  outcome.next = fmt::format("{} --step {}", command_line("debug", game, outcome.recording),
                             first.finding.step.value_or(outcome.log->first_index));
  const std::vector<Difference>& fields = first.finding.fields;
  if (!fields.empty() && fields[0].change == Change::value)
    outcome.next += " --field " + shell_word(fields[0].path.text());
}

// The game repeats, so what differs is the build. A step that calls libm is where builds commonly part.
void name_suspects(PinnedRunner& runner, const Path& recording, bool tried_all, Outcome& outcome) {
  const Finding& finding = outcome.finding;
  if (finding.verdict != Verdict::diverged && finding.verdict != Verdict::start_differs) return;
  if (!tried_all)
    return void(
        outcome.notes.emplace_back("the causes that were asked for do not explain it; no others were tried"));
  outcome.notes.emplace_back(
      "this build repeats itself here, so its code, its data or its surroundings differ from what it is "
      "compared with");
  if (!finding.step) return;
  Request request = replay_request(recording);
  request.keep_going = true;
  request.stop_before = *finding.step + 1;
  for (const CallSite& site :
       locate(runner.run(request, {.probe = fmt::format(",libm_step={}", *finding.step + 1)}).sites)) {
    outcome.notes.push_back(
        fmt::format("libm is a suspect: step {} calls {}", *finding.step, site.describe()));
  }
  outcome.next =
      fmt::format("{} --step {}", command_line("debug", runner.game(), outcome.recording), *finding.step);
}

// Returns nothing if the pinned game does not get as far as its first state.
std::optional<Experimenter> start_experiments(PinnedRunner& runner, std::optional<Baseline>& baseline,
                                              const Path& recording, const LogSummary& summary,
                                              unsigned jobs) {
  const auto start = [&] {
    return baseline.emplace(runner, recording, summary).usable()
               ? std::optional<Experimenter>(std::in_place, runner, *baseline, summary, jobs)
               : std::nullopt;
  };
  std::optional<Experimenter> usual = start();
  if (!usual || !usual->has_noise() || !runner.probe_problem().empty() || runner.pins_cycles()) return usual;
  // Pinning the cycle counter breaks some games, so it is kept only if it puts an end to the noise.
  const bool died = baseline->run().death.has_value();
  runner.pin_cycles(true);
  if (std::optional<Experimenter> quiet = start();
      quiet && !quiet->has_noise() && (died || !baseline->run().death))
    return quiet;
  runner.pin_cycles(false);
  return start();
}

// Returns false if there is nothing more to give up.
bool pin_less(PinnedRunner& runner, const std::string& trouble) {
  if (!runner.probe_problem().empty()) return false;
  runner.heap_problem().empty() ? runner.give_up_heap("the game cannot take the probe's heap: " + trouble)
                                : runner.give_up_probe("the game cannot take the probe: " + trouble);
  return true;
}

std::vector<Experiment> run_experiments(Experimenter& experimenter, const std::vector<CauseKind>& kinds,
                                        const OnProgress& on_progress) {
  std::vector<Experiment> experiments;
  for (const CauseKind kind : kinds) {
    on_progress(static_cast<double>(experiments.size() + 1) / static_cast<double>(kinds.size() + 1));
    const auto found = [&](std::optional<CauseKind> wanted) {
      return std::any_of(experiments.begin(), experiments.end(),
                         [&](const Experiment& e) { return e.cause && e.found == wanted.value_or(e.found); });
    };
    if (kind != CauseKind::unknown) {
      experiments.push_back(experimenter.run(kind));
    } else if (!found(CauseKind::thread_order)) {
      experiments.push_back(experimenter.run_unknown(found(std::nullopt)));
    }
  }
  return experiments;
}

Outcome check_build(PinnedRunner& runner, std::optional<Baseline>& baseline, const Path& recording,
                    const CheckOptions& options, const OnProgress& on_progress) {
  Outcome outcome = verify(recording, {runner.game(), {}, {}});
  outcome.check.emplace();
  if (is_unjudged(outcome.finding.verdict)) return outcome;
  const LogSummary summary = summarize_log(recording);
  const std::vector<CauseKind> kinds = chosen_kinds(options.only);
  const bool starts = !outcome.death || outcome.death->step || outcome.finding.steps_checked != 0;
  // If the pinned game is not the game that people run, the experiments are made again with less of it
  // pinned.
  std::vector<Experiment> experiments;
  for (std::string trouble;; experiments.clear()) {
    std::optional<Experimenter> experimenter =
        start_experiments(runner, baseline, recording, summary, options.jobs);
    if (experimenter) {
      experiments = run_experiments(*experimenter, kinds, on_progress);
      if (!experimenter->disturbance()) break;
      trouble = fmt::format("its plain runs agree with each other and not with the pinned one ({})",
                            experimenter->disturbance()->message);
    } else {
      trouble = starts
                    ? fmt::format("it does not start when pinned ({})", baseline->run().reply.finding.message)
                    : "the game dies before its first step";
    }
    if (starts && pin_less(runner, trouble)) continue;
    baseline.reset();
    experiments.clear();
    for (const CauseKind kind : kinds) experiments.push_back({kind, trouble, {}});
    break;
  }
  if (baseline) doubt_memory(baseline->run(), experiments);
  take_experiments(experiments, runner.game(), outcome.actual.value_or(summary.header), outcome);
  if (!outcome.check->causes.empty()) {
    call_nondeterministic(recording, runner.game(), outcome);
  } else if (!options.only.empty() && !outcome.check->not_tried.empty()) {
    outcome.finding.verdict = Verdict::error;
    outcome.finding.message =
        fmt::format("{} was asked for, and could not be tried", outcome.check->not_tried.begin()->first);
    outcome.next = command_line("check", runner.game(), outcome.recording);
  }
  return outcome;
}

}  // namespace

std::vector<Outcome> check(const Path& recording, const CheckOptions& options,
                           const OnProgress& on_progress) {
  chosen_kinds(options.only);
  const std::size_t count = options.games.size();
  std::list<PinnedRunner> runners;
  std::vector<std::optional<Baseline>> baselines(count);
  std::vector<Outcome> outcomes;
  std::vector<Build> repeating;
  outcomes.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    PinnedRunner& runner = runners.emplace_back(options.games[i]);
    const auto part_done = [&](double done) {
      if (on_progress) on_progress((static_cast<double>(i) + done) / static_cast<double>(count));
    };
    try {
      outcomes.push_back(check_build(runner, baselines[i], recording, options, part_done));
      if (baselines[i] && baselines[i]->usable() && outcomes[i].check->causes.empty())
        repeating.push_back({&runner, &*baselines[i], &outcomes[i]});
    } catch (const Error& error) {
      outcomes.push_back(failed_outcome(recording, error));
      outcomes[i].check.emplace();
      outcomes[i].next = "steplog check --help";
    }
    if (count > 1) outcomes[i].check->build = runner.game().command;
  }
  name_odd_builds(repeating);
  for (const Build& build : repeating)
    name_suspects(*build.runner, recording, options.only.empty(), *build.outcome);
  std::stable_sort(outcomes.begin(), outcomes.end(), [](const Outcome& a, const Outcome& b) {
    if (a.check->odd_one_out != b.check->odd_one_out) return a.check->odd_one_out;
    return is_worse(a.finding.verdict, b.finding.verdict);
  });
  return outcomes;
}

}  // namespace steplog::cli
