#include "cli/verify/split.hpp"

#include <algorithm>

#include "cli/corpus/corpus.hpp"
#include "cli/report/advice.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

// The steps at which segments begin.
std::vector<std::uint64_t> segment_starts(LogReader& log, unsigned wanted) {
  std::vector<std::uint64_t> starts{log.start().index};
  const std::uint64_t steps = log.declared_end().value_or(starts[0]) - starts[0];
  for (unsigned i = 1; i < wanted; ++i) {
    const std::uint64_t start = log.seek_keyframe(starts[0] + steps / wanted * i).index;
    if (start > starts.back()) starts.push_back(start);
  }
  return starts;
}

// A hash that stands still for one segment is no cause for a warning.
std::vector<Warning> warnings_of_all(const std::vector<GameRun>& runs) {
  std::vector<Warning> warnings;
  std::map<std::string, std::size_t> counts;
  for (const GameRun& run : runs) {
    for (const Warning& warning : run.reply.finding.warnings) {
      const std::size_t needed = warning.text == constant_hash_warning ? runs.size() : 1;
      if (warning.kind != Warning::Kind::skipped_steps && ++counts[warning.text] == needed)
        warnings.push_back(warning);
    }
  }
  return warnings;
}

std::optional<Outcome> replay_segments(const Path& recording, const VerifyOptions& options, unsigned jobs) {
  LogReader log(recording, options.read);
  // More than one for each core, since keyframes do not fall evenly.
  const std::vector<std::uint64_t> starts = segment_starts(log, 3 * (jobs != 0 ? jobs : cpu_count()));
  const auto run_segment = [&](std::uint64_t first, std::optional<std::uint64_t> end) {
    return replay_in(options.game, recording, options.read).from(first).until(end).run();
  };
  if (starts.size() == 1 || !run_segment(starts[0], starts[0]).reply.can_load) return std::nullopt;

  std::vector<GameRun> runs(starts.size());
  run_parallel(runs.size(), jobs, [&](std::size_t i) {
    runs[i] = run_segment(starts[i], i + 1 < starts.size() ? std::optional(starts[i + 1]) : std::nullopt);
  });
  std::uint64_t steps = 0;
  std::uint64_t hashes = 0;
  std::size_t last = 0;
  for (; last + 1 < runs.size() && runs[last].reply.finding.verdict == Verdict::match; ++last) {
    steps += runs[last].reply.finding.steps_checked;
    hashes += runs[last].reply.finding.hashes_checked;
  }
  std::vector<Warning> warnings = warnings_of_all(runs);
  std::vector<EarlyDifference> unhashed;
  for (const GameRun& run : runs) {
    if (unhashed.empty()) unhashed = run.reply.finding.unhashed;
  }
  Outcome outcome = outcome_of(std::move(runs[last]), log);
  outcome.finding.warnings = std::move(warnings);
  outcome.finding.unhashed = std::move(unhashed);
  outcome.finding.steps_checked += steps;
  outcome.finding.hashes_checked += hashes;
  add_context(log, outcome);
  outcome.notes.push_back(
      outcome.finding.verdict == Verdict::match
          ? fmt::format("replayed in {} segments, from keyframes", starts.size())
          : fmt::format("it matches as a whole, and not from the keyframe before step {}", starts[last]));
  return outcome;
}

}  // namespace

Outcome verify_split(const Path& recording, const VerifyOptions& options, unsigned jobs,
                     const OnProgress& on_progress) {
  std::optional<Outcome> split;
  try {
    split = replay_segments(recording, options, jobs);
  } catch (const Error&) {  // The replay of the whole meets it again, and reports it.
  }
  const bool segments_match = split && split->finding.verdict == Verdict::match;
  if (segments_match && split->finding.unhashed.empty()) {
    split->finding.warn(
        "each segment began from a saved state, so a change in what the game does not save may have gone "
        "unseen; only a run without --split checks that");
    return *split;
  }
  Outcome whole = verify(recording, options, on_progress);
  // The next segment was given the log's value of that field, which hides what the game's own would have led
  // to.
  if (segments_match) {
    whole.notes.push_back(
        fmt::format("it was replayed whole, since the unhashed field {} differs from the log's",
                    split->finding.unhashed[0].difference.path.shown()));
  }
  if (segments_match || whole.finding.verdict != Verdict::match) return whole;
  if (!whole.finding.layout_changes.empty()) {
    whole.notes.emplace_back("it was not split, since its keyframes have another layout than the game's");
    return whole;
  }
  if (!split) {
    whole.notes.emplace_back(
        "it was not split: that needs a finished log with keyframes, and a game that can load");
    return whole;
  }
  split->finding.verdict = Verdict::nondeterministic;
  split->next = advice_after_replay("verify", *split, options.game);
  return *split;
}

}  // namespace steplog::cli
