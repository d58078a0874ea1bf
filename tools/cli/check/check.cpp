#include "cli/check/check.hpp"

#include <algorithm>
#include <list>

#include "cli/check/cause_lines.hpp"
#include "cli/check/conclusions.hpp"
#include "cli/check/odd_build.hpp"
#include "cli/check/unhashed_fields.hpp"
#include "cli/game/command_line.hpp"
#include "cli/verify/verify.hpp"

namespace steplog::cli {
namespace {

bool is_asked_for(CauseKind kind, const std::vector<std::string>& only) {
  return only.empty() || std::find(only.begin(), only.end(), cause_name(kind)) != only.end();
}

std::vector<CauseKind> chosen_kinds(const std::vector<std::string>& only) {
  std::vector<CauseKind> kinds = experiment_kinds();
  std::vector<std::string_view> names{cause_name(CauseKind::outside_state)};
  for (const CauseKind kind : kinds) names.push_back(cause_name(kind));
  for (const std::string& name : only) {
    if (std::find(names.begin(), names.end(), name) == names.end())
      reject(fmt::format("no cause is called '{}'; there are: {}", name, fmt::join(names, " ")));
  }
  std::erase_if(kinds, [&only](CauseKind kind) { return !is_asked_for(kind, only); });
  return kinds;
}

bool differs_from_log(const Finding& finding) {
  return (finding.verdict == Verdict::diverged || finding.verdict == Verdict::start_differs) &&
         !finding.has_other_layout();
}

void call_nondeterministic(const Path& recording, Outcome& outcome) {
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
  outcome.recovered = {};

  LogReader log(recording);
  add_context(log, outcome);
  outcome.next = first.debug;
}

// Unhashed fields that differed earlier are the best lead there is. In a long log, so are the last steps
// before the failure. Returns whether those steps have shown a cause, so that the rest need no look.
bool follow_leads(Examiner& examiner, const Path& recording, const CheckOptions& options,
                  const Examination& examination, bool can_load, Outcome& outcome) {
  const Game& game = examiner.runner().game();
  const Finding& failure = examination.question->failure;
  const bool is_late = !options.is_thorough && failure.step > outcome.log->first_index + long_log_steps;
  const bool has_lead = !failure.unhashed.empty() && is_asked_for(CauseKind::outside_state, options.only);
  if (!can_load || (!is_late && !has_lead)) return false;
  const Scene scene({game, recording, failure, true});
  if (std::optional<Cause> cause =
          has_lead ? UnhashedFields(scene, *examination.question).try_players_values() : std::nullopt) {
    cause->command = fmt::format("{} --only {}", command_line("check", game, outcome.recording),
                                 cause_name(CauseKind::outside_state));
    add_cause(CauseKind::outside_state, std::move(*cause), game, outcome);
  }
  if (!is_late || !scene.shortest().start) return false;
  examiner.examine(scene.write(scene.shortest()), examination);
  if (!examiner.has_found_cause() && outcome.check->causes.empty()) return false;
  const std::uint64_t first = scene.shortest().start->index;
  take_experiments(examiner.experiments(), game, first, outcome);
  for (const std::string& name : std::exchange(outcome.check->ruled_out, {}))
    outcome.check->not_tried[name] = fmt::format(
        "only {} were examined; fix that cause first, or pass --thorough", steps_between(first, scene.end()));
  return true;
}

Outcome check_build(Examiner& examiner, const Path& recording, const CheckOptions& options,
                    const OnProgress& on_progress) {
  const Game& game = examiner.runner().game();
  ReplayFacts facts;
  Outcome outcome = verify(recording, {game, {}, {}}, {}, &facts);
  CheckFacts& check = outcome.check.emplace();
  if (is_unjudged(outcome.finding.verdict)) return outcome;
  Examination examination{
      .kinds = chosen_kinds(options.only),
      .jobs = options.jobs,
      .is_thorough = options.is_thorough,
      .game_starts = !outcome.death || outcome.death->step || outcome.finding.steps_checked != 0,
      .plain_replay = outcome.finding,
      .on_progress = on_progress};
  if (differs_from_log(outcome.finding)) examination.question = question_of(outcome);
  if (!examination.question ||
      !follow_leads(examiner, recording, options, examination, facts.can_load, outcome)) {
    if (!examination.kinds.empty()) examiner.examine(recording, examination);
    take_experiments(examiner.experiments(), game, std::nullopt, outcome);
  }
  for (Cause& cause : check.causes) {
    if (examiner.baseline() != nullptr && (options.looks_for_races || !is_of(cause, CauseKind::thread_order)))
      take_lines(trace_experiment(examiner, cause, outcome), cause, outcome);
  }
  if (!options.only.empty() && is_asked_for(CauseKind::outside_state, options.only) && check.causes.empty()) {
    check.not_tried[std::string(cause_name(CauseKind::outside_state))] =
        "no saved but unhashed field of the player's explains a failure; `steplog why` tries more";
  }
  if (options.only.empty()) drop_causes_of_other_languages(outcome);
  if (!check.causes.empty()) {
    call_nondeterministic(recording, outcome);
  } else if (!options.only.empty() && !check.not_tried.empty()) {
    outcome.finding.verdict = Verdict::error;
    outcome.finding.message =
        fmt::format("{} was asked for, and could not be tried", check.not_tried.begin()->first);
    outcome.next = command_line("check", game, outcome.recording);
  } else if (examiner.baseline() != nullptr) {
    add_unlogged_reads(examiner.baseline()->run(), outcome);
  }
  return outcome;
}

// The game repeats, so the difference was on the other side.
void name_suspects(PinnedRunner& runner, const Path& recording, bool tried_all, Outcome& outcome) {
  const Finding& finding = outcome.finding;
  if (finding.verdict != Verdict::diverged && finding.verdict != Verdict::start_differs) return;
  if (outcome.check->compared_with.empty()) leave_room_for_player(outcome);
  if (!tried_all) {
    outcome.notes.emplace_back("the causes that were asked for do not explain it; no others were tried");
    return;
  }
  outcome.notes.emplace_back(
      "this build repeats itself here, so what differs is on the other side: its build, its files, its "
      "machine, or something that it did outside the steps");
  if (finding.step)
    name_libm_calls(libm_calls_in(runner, recording, *finding.step), *finding.step, outcome.notes);
}

}  // namespace

std::vector<Outcome> check(const Path& recording, const CheckOptions& options,
                           const OnProgress& on_progress) {
  chosen_kinds(options.only);
  const std::size_t count = options.games.size();
  std::list<Examiner> examiners;
  std::vector<Outcome> outcomes;
  std::vector<Build> repeating;
  outcomes.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    Examiner& examiner = examiners.emplace_back(options.games[i]);
    const auto part_done = [&](double done) {
      if (on_progress) on_progress((static_cast<double>(i) + done) / static_cast<double>(count));
    };
    try {
      outcomes.push_back(check_build(examiner, recording, options, part_done));
      if (examiner.baseline() != nullptr && outcomes[i].check->causes.empty())
        repeating.push_back({&examiner.runner(), examiner.baseline(), &outcomes[i]});
    } catch (const Error& error) {
      outcomes.push_back(failed_outcome(recording, error));
      outcomes[i].check.emplace();
      outcomes[i].next = "steplog check --help";
    }
    if (count > 1) outcomes[i].check->build = options.games[i].command;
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
