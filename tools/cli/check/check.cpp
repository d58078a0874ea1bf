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
    return std::any_of(b.fields.begin(), b.fields.end(),
                       [&x](const Difference& y) { return x.path.general() == y.path.general(); });
  };
  return a.fields.empty() || b.fields.empty() || std::any_of(a.fields.begin(), a.fields.end(), shares);
}

void take_experiments(std::vector<Experiment> experiments, const Game& game, Outcome& outcome) {
  for (Experiment& experiment : experiments) {
    const std::string name(cause_name(experiment.kind));
    const auto explains = [&](const Experiment& other) {
      if (!other.cause || !has_side_effect(other.kind, experiment.kind)) return false;
      if (other.kind == CauseKind::float_mode)
        return experiment.cause->restored_at > other.cause->finding.step;
      return may_be_one_bug(other.cause->finding, experiment.cause->finding);
    };
    if (!experiment.cause) {
      if (!experiment.obstacle.empty()) outcome.check->not_tried[name] = experiment.obstacle;
      if (experiment.obstacle.empty() && experiment.kind != CauseKind::unknown)
        outcome.check->ruled_out.push_back(name);
    } else if (const auto root = std::find_if(experiments.begin(), experiments.end(), explains);
               root != experiments.end()) {
      outcome.check->not_tried[name] =
          fmt::format("it cannot be told from a side effect of {}; fix that first", cause_name(root->kind));
    } else {
      Cause& cause = outcome.check->causes.emplace_back(*experiment.cause);
      cause.name = name;
      cause.fix = usual_fix(experiment.kind);
      cause.command = fmt::format("{} --only {}", command_line("check", game, outcome.recording), name);
    }
  }
  std::stable_sort(
      outcome.check->causes.begin(), outcome.check->causes.end(),
      [](const Cause& a, const Cause& b) { return position_of(a.finding) < position_of(b.finding); });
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
void name_suspects(PinnedRunner& runner, const Path& recording, Outcome& outcome) {
  const Finding& finding = outcome.finding;
  if (finding.verdict != Verdict::diverged && finding.verdict != Verdict::start_differs) return;
  outcome.notes.emplace_back(
      "this build repeats itself, so its code or its data differs from what it is compared with");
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

Outcome check_build(PinnedRunner& runner, std::optional<Baseline>& baseline, const Path& recording,
                    const CheckOptions& options, const OnProgress& on_progress) {
  Outcome outcome = verify(recording, {runner.game(), {}, {}});
  outcome.check.emplace();
  if (is_unjudged(outcome.finding.verdict)) return outcome;
  const LogSummary summary = summarize_log(recording);
  if (!baseline.emplace(runner, recording, summary).usable()) {
    if (outcome.finding.verdict != Verdict::match) return outcome;
    throw Error(Errc::io, fmt::format("the game does not start with its conditions pinned: {}",
                                      baseline->run().reply.finding.message));
  }

  Experimenter experimenter(runner, *baseline, summary, options.jobs);
  const std::vector<CauseKind> kinds = chosen_kinds(options.only);
  std::vector<Experiment> experiments;
  for (const CauseKind kind : kinds) {
    on_progress(static_cast<double>(experiments.size() + 1) / static_cast<double>(kinds.size() + 1));
    const auto found = [&](std::optional<CauseKind> wanted) {
      return std::any_of(experiments.begin(), experiments.end(),
                         [&](const Experiment& e) { return e.cause && e.kind == wanted.value_or(e.kind); });
    };
    if (kind != CauseKind::unknown) {
      experiments.push_back(experimenter.run(kind));
    } else if (!found(CauseKind::thread_order)) {
      experiments.push_back(experimenter.run_unknown(found(std::nullopt)));
    }
  }
  take_experiments(std::move(experiments), runner.game(), outcome);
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
  for (const Build& build : repeating) name_suspects(*build.runner, recording, *build.outcome);
  std::stable_sort(outcomes.begin(), outcomes.end(), [](const Outcome& a, const Outcome& b) {
    if (a.check->odd_one_out != b.check->odd_one_out) return a.check->odd_one_out;
    return is_worse(a.finding.verdict, b.finding.verdict);
  });
  return outcomes;
}

}  // namespace steplog::cli
