#include "cli/check/pinned_runner.hpp"
#include "cli/commands/verbs.hpp"
#include "cli/console/layout_options.hpp"
#include "cli/console/reporter.hpp"
#include "cli/corpus/corpus.hpp"
#include "cli/files/output.hpp"
#include "cli/game/replay.hpp"
#include "cli/logs/log_summary.hpp"
#include "cli/logs/repair.hpp"
#include "cli/report/advice.hpp"
#include "cli/report/layout_json.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {
namespace {

struct RerecordOptions {
  Game game;
  bool dry_run = false;
  bool if_equivalent = false;
};

// Says what the replay of the old log has shown.
std::string what_changed(const Finding& finding) {
  if (finding.verdict == Verdict::match) {
    if (!finding.layout_changes.empty() && !finding.has_other_layout())
      return "names only: every hash is as it was";
    return finding.has_other_layout() ? "layout only: " + shared_fields_summary(finding)
                                      : "every hash is as it was";
  }
  if (finding.verdict == Verdict::error) return "its hashes differ, and its behavior could not be compared";
  // A game of release 1 cannot tell a new layout from a new behavior.
  if (!finding.coverage && (!finding.step || finding.has_other_layout()))
    return finding.step ? fmt::format("its hashes differ from step {} on", *finding.step)
                        : "its hashes differ from the start";
  if (!finding.step) return "behavior changed before the first step";
  return finding.earliest_step
             ? fmt::format("behavior changed in steps {} to {}", *finding.earliest_step, *finding.step)
             : fmt::format("behavior changed at step {}", *finding.step);
}

// Two plain runs within one second often agree by luck, so one also gets other clocks and other memory.
std::optional<Finding> failure_to_repeat(const Game& game, const Path& log) {
  PinnedRunner runner(game);
  for (const Conditions& conditions :
       {Conditions{.plain = true},
        Conditions{.probe = ",fill=85,shuffle=1,clock=2,cpus=0,real_rand=1", .all_cpus = true}}) {
    const PinnedRun run = runner.run(replay_request(log), conditions);
    // A game may die of the probe itself, as one does that hands a block from malloc to an allocator of its
    // own.
    if (run.reply.finding.verdict != Verdict::match &&
        (conditions.plain || (run.probed && run.reply.finding.actual_hash)))
      return run.reply.finding;
  }
  return std::nullopt;
}

Outcome renew(const Path& recording, const Output& output, const RerecordOptions& options,
              const OnProgress& on_progress) {
  const bool in_place = output.path.empty();
  if (!in_place) output.check(recording);
  const LogSummary before = summarize_log(recording);
  if (is_unjudged(before.ending.verdict)) throw Error(Errc::damaged, before.ending.message);
  if (before.end_index() == before.first_index) reject(fmt::format("{}: holds no steps", to_utf8(recording)));

  const TempFolder folder;
  Game game = options.game;
  game.layout.common_fields = true;
  Replay replay(game, recording);
  for (const std::string& path : before.watched) {
    const auto renamed = game.layout.declared.renamed.find(path);
    replay.request().watch.push_back(renamed != game.layout.declared.renamed.end() ? renamed->second : path);
  }
  GameRun run = replay.with_stack()
                    .until(before.end_index())
                    .with_progress(before.first_index, before.end_index(), on_progress)
                    .write_log(folder / "new.steplog");
  const bool got_through = run.reply.final && run.reply.next_index == before.end_index();
  Outcome outcome = outcome_of(std::move(run), LogReader(recording));
  Finding& finding = outcome.finding;
  const bool is_undecided = finding.coverage && finding.coverage->is_undecided;
  if (is_unjudged(finding.verdict) && !is_undecided) return outcome;
  if (is_undecided) finding.warn(finding.message);
  if (outcome.death || !got_through) {
    finding.verdict = outcome.death && outcome.death->is_crash()  ? Verdict::crashed
                      : outcome.death && outcome.death->is_hang() ? Verdict::timed_out
                                                                  : Verdict::exited_early;
    finding.message =
        fmt::format("not renewed, since the game did not get through its inputs: {}", finding.message);
    return outcome;
  }
  std::string change = what_changed(finding);
  if (options.if_equivalent && (finding.verdict != Verdict::match || finding.hashes_checked == 0)) {
    finding.message = "not renewed, since " +
                      (finding.verdict == Verdict::match ? "it has no step with a hash to compare" : change);
    if (!is_failure(finding.verdict)) finding.verdict = Verdict::start_differs;
    return outcome;
  }
  if (finding.verdict == Verdict::start_differs && finding.warns_of(Warning::Kind::loaded_by_name)) {
    finding.message =
        "not renewed, since the game does not load its first state as it was saved; to give up a field, "
        "declare it with --removed";
    return outcome;
  }
  game.layout = {};
  if (std::optional<Finding> failure = failure_to_repeat(game, folder / "new.steplog")) {
    finding = std::move(*failure);
    // A game that fails as it ends, as under a leak checker, has repeated every step.
    const bool repeats = finding.verdict == Verdict::crashed &&
                         finding.steps_checked == before.end_index() - before.first_index;
    if (!repeats) finding.verdict = Verdict::nondeterministic;
    finding.message = fmt::format("not renewed, since the game {}: {}",
                                  repeats ? "fails after its last step" : "does not repeat", finding.message);
    return outcome;
  }

  const bool was_cut = before.ending.verdict != Verdict::match;
  outcome.renewed = finding.verdict != Verdict::match || was_cut || !finding.layout_changes.empty();
  if (was_cut) change += "; it was cut short, and now runs to the end of its inputs";
  const LogSummary after = summarize_log(folder / "new.steplog");
  for (const auto& [name, count] : before.captures) {
    if (!after.captures.contains(name) && after.captures.size() < LogSummary::max_listed)
      finding.warn(fmt::format("the game no longer asks for the capture '{}', so the new log lacks its {}",
                               name, counted(count, "value")));
  }
  const bool writes = !in_place || *outcome.renewed;
  if (writes && !options.dry_run)
    repair(folder / "new.steplog", in_place ? Output{recording, true} : output, {}, {}, before.last_remarks);
  finding.verdict = Verdict::match;
  finding.message = change;
  std::erase_if(finding.warnings, [&](const Warning& warning) {
    return warning.kind == Warning::Kind::new_hash && !options.dry_run;
  });
  if (writes && options.dry_run) {
    finding.message += "; nothing was written";
  } else if (writes) {
    finding.message += in_place ? "; replaced" : "; wrote " + to_utf8(output.path);
  }
  return outcome;
}

// Puts the new log in `output`, or in place of the old one if `output` has no path. The verdict is `match` if
// that was done, and the message and the fields then say what has changed.
Outcome rerecord(const Path& recording, const Output& output, const RerecordOptions& options,
                 const OnProgress& on_progress) {
  Outcome outcome;
  try {
    outcome = renew(recording, output, options, on_progress);
  } catch (const Error& error) {
    outcome = failed_outcome(recording, error);
  }
  outcome.next = advice_after_replay("rerecord", outcome, options.game);
  return outcome;
}

}  // namespace

void define_rerecord(Command& command) {
  struct Arguments {
    std::vector<Path> places;
    Output output;
    RerecordOptions options;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  command.paths("recordings", "Logs, or folders of them; each is replaced unless there is an output",
                given->places);
  command.game(given->options.game);
  command.output(given->output, Need::optional);
  command.flag("--dry-run", "Only say what has changed", given->options.dry_run);
  command.flag("--if-equivalent",
               "Renew only the logs whose shared fields match, and exit with 1 if any does not",
               given->options.if_equivalent);
  add_declaration_options(command, given->options.game.layout.declared);
  given->reporter.add_options(command);
  command.examples(
      "  steplog rerecord --game ./pong --dry-run recordings/\n"
      "  steplog rerecord --game ./pong --if-equivalent --rename 'input.fire=input.shoot' recordings/\n"
      "  steplog rerecord --game ./pong old.steplog -o new.steplog");
  command.action([given] {
    const std::vector<Path> recordings = find_recordings(given->places);
    if (!given->output.path.empty() && recordings.size() > 1) reject("--output goes with one recording only");
    return given->reporter.run("rerecording", recordings.size(),
                               [&](std::size_t i, const OnProgress& on_progress) {
                                 return rerecord(recordings[i], given->output, given->options, on_progress);
                               });
  });
}

}  // namespace steplog::cli
