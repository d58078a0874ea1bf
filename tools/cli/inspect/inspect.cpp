#include "cli/inspect/inspect.hpp"

#include "cli/corpus/corpus.hpp"
#include "cli/game/command_line.hpp"
#include "cli/inspect/sampling.hpp"
#include "cli/system/shell_words.hpp"
#include "cli/verify/compare_runs.hpp"
#include "cli/verify/verify.hpp"

namespace steplog::cli {
namespace {

Playback judged_playback(const Path& log, const InspectOptions& options, const std::optional<Game>& reference,
                         const OnProgress& on_progress) {
  constexpr double seconds_for_values = 3;
  Outcome outcome = verify(log,
                           {.game = *options.game,
                            .reference = reference,
                            .read = options.read,
                            .seconds_for_values = seconds_for_values},
                           on_progress);
  if (is_unjudged(outcome.finding.verdict)) reject(outcome.finding.message);
  return {*options.game, log, std::move(outcome)};
}

// The reference comes first, and the game's replay of the last log comes last.
std::vector<Playback> plan_playbacks(const InspectOptions& options, const OnProgress& on_progress) {
  const std::vector<Path>& logs = options.recordings;
  std::vector<Playback> playbacks;
  if (!options.game) return playbacks;
  if (options.reference) playbacks.push_back({*options.reference, logs.front()});
  if (logs.size() == 2 && !options.reference)
    playbacks.push_back(judged_playback(logs.front(), options, {}, on_progress));
  playbacks.push_back(judged_playback(logs.back(), options,
                                      logs.size() == 1 ? options.reference : std::nullopt, on_progress));
  return playbacks;
}

// A bug report ends at its bug. Without a game, only a keyframe has a state to show.
std::uint64_t center_of(const Inspection& inspection, const InspectOptions& options) {
  if (options.step) {
    if (*options.step >= inspection.origin && *options.step < inspection.end) return *options.step + 1;
    LogReader log(options.recordings.front(), options.read);
    throw_no_such_step(log, *options.step);
  }
  if (inspection.outcome && is_failure(inspection.outcome->finding.verdict)) {
    const Finding& finding = inspection.outcome->finding;
    if (finding.step) return std::clamp(*finding.step + 1, inspection.origin, inspection.end);
    if (finding.verdict == Verdict::start_differs) return inspection.origin;
  }
  if (options.game) return inspection.end;
  return LogReader(options.recordings.front(), options.read).seek_keyframe(inspection.end).index;
}

std::vector<SampledRun> sample_runs(const InspectOptions& options, const Moments& wanted,
                                    const std::vector<Playback>& playbacks) {
  std::vector<SampledRun> runs;
  for (const Path& log : options.recordings) {
    std::vector<const Playback*> of_log;
    for (const Playback& playback : playbacks) {
      if (playback.log == log) of_log.push_back(&playback);
    }
    runs.push_back(sample_log(log, options.read, wanted, of_log));
  }
  if (runs.size() == 2 || playbacks.empty()) return runs;
  SampledRun replayed = sample_playback(playbacks.back(), runs[0]);
  const bool has_two_runs = options.reference || playbacks.back().outcome->finding.actual_hash;
  if (!has_two_runs) {
    replayed.name = fmt::format("{} in {}", runs[0].name, options.game->command);
    runs.clear();
  }
  runs.push_back(std::move(replayed));
  return runs;
}

void note_gaps(const InspectOptions& options, Inspection& inspection) {
  for (const LogSummary& log : inspection.logs) {
    if (log.ending.verdict == Verdict::damaged) inspection.notes.push_back(log.ending.message);
    if (log.marker_count > log.markers.size())
      inspection.notes.push_back(
          fmt::format("the timeline has the first {} of {} markers", log.markers.size(), log.marker_count));
  }
  const auto has_all_states = [](const LogSummary& log) { return log.header.detail == Detail::full; };
  if (!options.game && !std::all_of(inspection.logs.begin(), inspection.logs.end(), has_all_states))
    inspection.notes.emplace_back(
        "a log holds the whole state only at its keyframes; give --game to see it at every step");
}

std::string inspect_command(const InspectOptions& options) {
  const std::string first = to_utf8(options.recordings.front());
  std::string command =
      options.game ? command_line("inspect", *options.game, first) : command_line("inspect", first);
  if (options.recordings.size() == 2) command += ' ' + path_word(to_utf8(options.recordings.back()));
  return options.reference ? command + " --reference " + path_word(options.reference->command) : command;
}

}  // namespace

Inspection inspect(const InspectOptions& options, const OnProgress& on_progress) {
  const std::vector<Path>& logs = options.recordings;
  if (logs.size() > 2) reject("a page takes one recording or two");
  if (options.reference && !options.game) reject("--reference needs --game");
  Inspection inspection;
  inspection.command = inspect_command(options);
  for (const Path& log : logs) inspection.logs.push_back(summarize_log(log, options.read, on_progress));
  inspection.origin = std::min(inspection.logs.front().first_index, inspection.logs.back().first_index);
  inspection.end = std::max(inspection.logs.front().end_index(), inspection.logs.back().end_index());

  std::vector<Playback> playbacks = plan_playbacks(options, on_progress);
  if (logs.size() == 2) {
    inspection.outcome = compare_runs(logs.front(), logs.back(), options.read, {}, on_progress);
  } else if (options.game) {
    inspection.outcome = playbacks.back().outcome;
  }
  const std::uint64_t center = center_of(inspection, options);
  inspection.wanted = {center - std::min<std::uint64_t>(options.around, center - inspection.origin), center,
                       center + std::min<std::uint64_t>(options.around, inspection.end - center)};

  run_parallel(playbacks.size(), 0, [&](std::size_t i) {
    // One of two logs may hold only a part of the window.
    const LogSummary& log =
        playbacks[i].log == logs.front() ? inspection.logs.front() : inspection.logs.back();
    const Moments own{std::max(inspection.wanted.first, log.first_index), center,
                      std::min(inspection.wanted.last, log.end_index())};
    if (own.first <= own.last) play_moments(playbacks[i], own);
  });
  for (const Playback& playback : playbacks) {
    inspection.notes.insert(inspection.notes.end(), playback.doubts.begin(), playback.doubts.end());
    // The verdict is then about the two logs, and not about the game.
    if (logs.size() == 2 && playback.outcome && is_failure(playback.outcome->finding.verdict))
      inspection.notes.push_back(
          fmt::format("{} does not follow {}, so it gives values only as far as it does: {}",
                      playback.game.command, to_utf8(playback.log), playback.outcome->finding.message));
  }
  inspection.runs = sample_runs(options, inspection.wanted, playbacks);
  note_gaps(options, inspection);
  return inspection;
}

}  // namespace steplog::cli
