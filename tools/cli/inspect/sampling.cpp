#include "cli/inspect/sampling.hpp"

#include "cli/frames/png.hpp"
#include "cli/game/driven_game.hpp"
#include "cli/logs/reading.hpp"

namespace steplog::cli {
namespace {

// Calls `visit` at each moment, until that returns false or the game dies. Returns how the replay has gone.
Finding drive_through(const Playback& playback, std::uint64_t first, std::uint64_t last, bool from_keyframe,
                      const std::function<bool(DrivenGame&, std::uint64_t)>& visit) {
  DrivenGame game({.game = playback.game, .replay = playback.log, .keeps_log = !from_keyframe});
  try {
    DriveResponse response = game.seek(first);
    while (visit(game, response.next_index) && response.next_index < last) response = game.step(1, {});
    return response.finding;
  } catch (const Error&) {
    if (!game.ending()) throw;
    return game.ending()->reply.finding;
  }
}

// Returns whether the replay went as that of the whole log did.
bool read_states(Playback& playback, const Moments& wanted, bool from_keyframe) {
  playback.moments.clear();
  StateAllowance allowance(wanted.center);
  std::uint64_t last = wanted.last;
  const Finding seen = drive_through(
      playback, wanted.first, wanted.last, from_keyframe, [&](DrivenGame& game, std::uint64_t moment) {
        DriveResponse response = game.state();
        playback.moments[moment] = {std::make_shared<const Value>(std::move(response.state)), response.hash};
        if (!allowance.make_room(playback.moments)) last = moment;
        return moment < last;
      });
  if (!playback.outcome) return !is_failure(seen.verdict);
  const Finding& whole = playback.outcome->finding;
  const bool fails_by_then = is_failure(whole.verdict) && whole.step.value_or(0) < last;
  return fails_by_then ? is_failure(seen.verdict) && seen.step == whole.step : !is_failure(seen.verdict);
}

void draw_frames(Playback& playback, bool from_keyframe) {
  constexpr int width = 640;
  constexpr int height = 480;
  auto& moments = playback.moments;
  const auto draw = [&](DrivenGame& game, std::uint64_t moment) {
    if (game.ask({}).hash != moments.at(moment).hash) {
      playback.doubts.push_back(fmt::format(
          "{} reached another state when it was replayed again and drawn, so it has no frames from there on",
          playback.game.command));
      return false;
    }
    moments.at(moment).frame = encode_png(game.frame(width, height, {}));
    return true;
  };
  try {
    drive_through(playback, moments.begin()->first, moments.rbegin()->first, from_keyframe, draw);
  } catch (const Error&) {  // Many games cannot draw, and the page is complete without frames.
  }
}

// Whether the replay of the whole log has matched a hash that comes after the playback's last moment.
bool matches_later_hash(const Playback& playback, LogReader& log) {
  if (!playback.outcome || playback.moments.empty() || !playback.doubts.empty()) return false;
  const Finding& whole = playback.outcome->finding;
  const std::optional<std::uint64_t> hashed = next_hashed_step(log, playback.moments.rbegin()->first);
  return hashed &&
         (steps_matched(whole.verdict) || whole.earliest_step.value_or(whole.step.value_or(0)) > *hashed);
}

// A moment that has no hash in the log goes by the next one that has. No hash covers the unhashed fields.
void take_confirmed(const Playback& playback, const std::map<std::uint64_t, std::uint64_t>& hashes,
                    LogReader& log, SampledRun& run) {
  bool is_confirmed = matches_later_hash(playback, log);
  for (auto at = playback.moments.rbegin(); at != playback.moments.rend(); ++at) {
    const auto& [moment, played] = *at;
    if (hashes.contains(moment)) is_confirmed = hashes.at(moment) == played.hash;
    if (!is_confirmed || !run.samples.contains(moment)) continue;
    Sample& sample = run.samples.at(moment);
    if (sample.frame.empty()) sample.frame = played.frame;
    if (sample.state) continue;
    sample.state = played.state;
    sample.is_hashed_only = true;
    sample.is_assumed = !hashes.contains(moment);
  }
}

void take_recovered(const Outcome& outcome, SampledRun& run) {
  if (!outcome.recovered.is_confirmed) return;
  const auto sample =
      run.samples.find(outcome.finding.step ? *outcome.finding.step + 1 : outcome.log->first_index);
  if (sample == run.samples.end() || sample->second.state) return;
  sample->second.state = std::make_shared<const Value>(outcome.recovered.state);
  sample->second.is_hashed_only = true;
}

}  // namespace

void play_moments(Playback& playback, const Moments& wanted) {
  // After a divergence, a keyframe would put the game back on the log's course.
  const Finding* whole = playback.outcome ? &playback.outcome->finding : nullptr;
  bool from_keyframe = whole == nullptr || !is_failure(whole->verdict) || whole->step >= wanted.first;
  bool goes_alike = read_states(playback, wanted, from_keyframe);
  if (!goes_alike && std::exchange(from_keyframe, false)) goes_alike = read_states(playback, wanted, false);
  const char* trouble = whole != nullptr
                            ? " does not repeat: the run on this page is not the one in the verdict"
                            : " does not match the log, so it gives values only as far as it does";
  if (!goes_alike) playback.doubts.push_back(playback.game.command + trouble);
  if (!playback.moments.empty()) draw_frames(playback, from_keyframe);
}

SampledRun sample_log(const Path& path, const ReadOptions& read, const Moments& wanted,
                      const std::vector<const Playback*>& playbacks) {
  SampledRun run{to_utf8(path)};
  std::map<std::uint64_t, std::uint64_t> hashes;
  const auto take = [&](std::uint64_t moment, const Checkpoint& checkpoint) -> Sample& {
    Sample& sample = run.samples[moment];
    if (checkpoint.hash) hashes[moment] = *checkpoint.hash;
    if (const Value* state = checkpoint.state()) sample.state = std::make_shared<const Value>(*state);
    return sample;
  };
  LogReader log(path, read);
  if (log.start().index >= wanted.first && log.start().index <= wanted.last)
    take(log.start().index, log.start());
  log.seek(wanted.first - std::min<std::uint64_t>(wanted.first, 1));
  StateAllowance allowance(wanted.center);
  for (Entry entry; log.position() < wanted.last && next_entry(log, entry, {});) {
    Sample& sample = take(entry.step.index + 1, entry);
    sample.input = entry.input;
    if (log.header().detail != Detail::full && (playbacks.empty() || log.header().hash_every != 1))
      std::copy_if(entry.notes.begin(), entry.notes.end(), std::back_inserter(sample.watched),
                   [](const Note& note) { return note.kind == NoteKind::watch; });
    if (!allowance.make_room(run.samples)) break;
  }
  for (const Playback* playback : playbacks) take_confirmed(*playback, hashes, log, run);
  for (const Playback* playback : playbacks) {
    if (playback->outcome) take_recovered(*playback->outcome, run);
  }
  return run;
}

SampledRun sample_playback(const Playback& playback, const SampledRun& logged) {
  SampledRun run{fmt::format("its replay in {}", playback.game.command)};
  for (const auto& [moment, sample] : logged.samples) run.samples[moment].input = sample.input;
  for (const auto& [moment, played] : playback.moments) {
    run.samples[moment].state = played.state;
    run.samples[moment].frame = played.frame;
  }
  return run;
}

}  // namespace steplog::cli
