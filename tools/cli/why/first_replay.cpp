#include "cli/why/first_replay.hpp"

namespace steplog::cli {
namespace {

// Whether the log is long, and the game can get to a late step only by running all before it.
bool needs_whole_replays(const Path& recording, const VerifyOptions& options) {
  try {
    LogReader log(recording, options.read);
    log.seek(all_steps);
    return !Scene::is_quick(log.start().index, log.position()) &&
           !replay_in(options.game, recording, options.read).until(log.start().index).run().reply.can_load;
  } catch (const Error&) {  // The replay meets the same trouble, and reports it.
    return false;
  }
}

// For a replay in which no state has differed.
void compare_endings(LogReader& log, FirstReplay& replay) {
  Outcome& outcome = replay.outcome;
  Finding& finding = outcome.finding;
  const std::optional<std::uint64_t> fatal = fatal_step_of(log);
  if (fatal && finding.step == fatal) {
    outcome.notes.emplace_back(
        "the player's game ended inside that step too, so this is the failure that the log is about");
  } else if (fatal && finding.verdict == Verdict::incomplete) {
    finding.step = fatal;
    replay.failure = finding;
    add_context(log, outcome);
    finding.step.reset();
    finding.message =
        fmt::format("the player's game ended inside step {}, and this replay gets through it", *fatal);
  } else if (finding.verdict == Verdict::crashed && finding.step) {
    replay.failure = finding;
  } else {
    replay.stops_only_here = is_failure(finding.verdict) && (finding.step || finding.steps_checked == 0);
  }
}

}  // namespace

FirstReplay replay_first(const Path& recording, VerifyOptions& options, const Path& folder,
                         const OnProgress& on_progress) {
  FirstReplay replay;
  Outcome& outcome = replay.outcome;
  if (needs_whole_replays(recording, options)) replay.own_log = folder / "own.steplog";
  const auto run = [&] {
    const VerifyOptions plain{.game = options.game,
                              .reference = {},
                              .read = options.read,
                              .keeps_state = true,
                              .own_log = replay.own_log};
    if (!replay.own_log.empty()) std::filesystem::remove(replay.own_log);
    outcome = verify(recording, plain, on_progress, &replay.facts);
  };
  run();
  if (outcome.shared && is_failure(outcome.shared->verdict)) {
    options.game.layout.common_fields = true;
    run();
  }

  const Verdict verdict = outcome.finding.verdict;
  if (!outcome.log || is_unjudged(verdict) || outcome.shared) return replay;
  if (verdict == Verdict::diverged || verdict == Verdict::start_differs) {
    replay.failure = outcome.finding;
  } else {
    LogReader log(recording, options.read);
    compare_endings(log, replay);
  }
  return replay;
}

}  // namespace steplog::cli
