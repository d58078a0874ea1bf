#include "steplog/analysis/rerecord.hpp"

#include "steplog/analysis/advice.hpp"
#include "steplog/analysis/check/lab.hpp"
#include "steplog/analysis/cut.hpp"
#include "steplog/analysis/survey.hpp"
#include "steplog/analysis/verify.hpp"

namespace steplog::detail {
namespace {

// Two plain runs within one second often agree by luck, so one also gets other clocks and other memory.
std::optional<Finding> failure_to_repeat(const Game& game, const Path& log) {
  Lab lab(game);
  for (const Conditions& conditions :
       {Conditions{.plain = true},
        Conditions{.probe = ",fill=85,shuffle=1,clock=2,cpus=0,real_rand=1", .all_cpus = true}}) {
    const Trial trial = lab.run(replay_request(log), conditions);
    if (trial.reply.finding.verdict != Verdict::match && (conditions.plain || trial.probed))
      return trial.reply.finding;
  }
  return std::nullopt;
}

Outcome renew(const Path& recording, const Output& output, const RerecordOptions& options,
              const OnProgress& on_progress) {
  const bool in_place = output.path.empty();
  if (!in_place) output.check(recording);
  const Survey before = survey_log(recording);
  if (exit_code(before.ending.verdict) == exit_code(Verdict::damaged))
    throw Error(Errc::damaged, before.ending.message);
  if (before.end_index() == before.first_index)
    throw Error(Errc::invalid_argument, cat(to_utf8(recording), ": holds no steps"));

  const TempFolder folder;
  Request request = replay_request(recording);
  request.record = path_for_game(folder / "new.steplog");
  request.keep_going = true;
  request.stop_before = before.end_index();
  GameRun run =
      run_game(options.game, request, progress_hooks(before.first_index, before.end_index(), on_progress));
  if (!run.reply.record_error.empty()) throw Error(Errc::io, run.reply.record_error);
  const bool got_through = run.reply.final && run.reply.next_index == before.end_index();
  Outcome outcome = outcome_of(std::move(run), LogReader(recording));
  Finding& finding = outcome.finding;
  if (exit_code(finding.verdict) == exit_code(Verdict::error)) return outcome;
  if (outcome.death || !got_through) {
    const bool crashed = outcome.death && outcome.death->exit && !outcome.death->exit->clean();
    finding.verdict = crashed                                 ? Verdict::crashed
                      : outcome.death && !outcome.death->exit ? Verdict::timed_out
                                                              : Verdict::exited_early;
    finding.message = cat("not renewed, since the game did not get through its inputs: ", finding.message);
    return outcome;
  }
  if (std::optional<Finding> failure = failure_to_repeat(options.game, folder / "new.steplog")) {
    finding = std::move(*failure);
    finding.verdict = Verdict::nondeterministic;
    finding.message = cat("not renewed, since the game does not repeat: ", finding.message);
    return outcome;
  }

  const bool was_cut = before.ending.verdict != Verdict::match;
  outcome.renewed = finding.verdict != Verdict::match || was_cut;
  std::string change = finding.verdict == Verdict::match ? "no hash has changed"
                       : finding.step
                           ? cat("changed from step ", finding.earliest_step.value_or(*finding.step))
                           : "changed from the start";
  if (was_cut) change += "; it was cut short, and now runs to the end of its inputs";
  const bool writes = !in_place || *outcome.renewed;
  if (writes && !options.dry_run)
    repair(folder / "new.steplog", {in_place ? std::filesystem::canonical(recording) : output.path, true},
           {});
  finding.verdict = Verdict::match;
  finding.message = !writes ? change
                    : options.dry_run
                        ? change + "; nothing was written"
                        : cat(change, in_place ? "; replaced" : "; wrote " + to_utf8(output.path));
  return outcome;
}

}  // namespace

Outcome rerecord(const Path& recording, const Output& output, const RerecordOptions& options,
                 const OnProgress& on_progress) {
  Outcome outcome;
  try {
    outcome = renew(recording, output, options, on_progress);
  } catch (const Error& error) {
    outcome = failed_outcome(recording, error);
  }
  outcome.next = advice_after_replay(outcome, options.game);
  return outcome;
}

}  // namespace steplog::detail
