#include "cli/game/replay.hpp"

#include "cli/game/driven_game.hpp"
#include "cli/logs/reading.hpp"

namespace steplog::cli {
namespace {

// A player may quit by calling exit(0) inside a step. A replay that does just the same has not gone wrong.
void excuse_quitting(const Path& recording, GameRun& run) {
  Finding& finding = run.reply.finding;
  if (finding.verdict != Verdict::exited_early || !finding.step || !run.exited_cleanly) return;
  LogReader log(recording, {ceiling_snapshot_bytes});
  log.seek(*finding.step);
  if (Entry entry; !log.next(entry) || entry.step.index != finding.step || entry.finished) return;
  log.seek(all_steps);
  if (log.ending().verdict != Verdict::incomplete) return;
  finding.verdict = Verdict::incomplete;
  finding.message = left_step_again_message(log.name(), *std::exchange(finding.step, std::nullopt));
}

// For a state that has no hash in the log.
void confirm_by_later_hash(const Replay& replay, std::optional<std::uint64_t> hashed_step, Moment& moment) {
  const std::string unchecked = fmt::format("the log has no hash of the state before step {}", moment.index);
  if (hashed_step && Replay(replay).until(*hashed_step + 1).run().reply.finding.verdict == Verdict::match) {
    return moment.doubts.push_back(fmt::format(
        "{}; the game's own is taken, since it matches the next hash, at step {}", unchecked, *hashed_step));
  }
  moment.hash.reset();
  moment.doubts.push_back(fmt::format(
      "{}, and {}: this is the game's state, and may not be the recorded one", unchecked,
      hashed_step ? fmt::format("the game fails by the next hash, at step {}", *hashed_step) : "none later"));
}

}  // namespace

Replay::Replay(Game game, Path log)
    : game_(std::move(game)), log_(std::move(log)), request_(replay_request(log_)) {}

Replay& Replay::from(std::uint64_t step) {
  request_.start_from = step;
  return *this;
}

Replay& Replay::until(std::optional<std::uint64_t> step) {
  request_.stop_before = step;
  return *this;
}

Replay& Replay::keep_going() {
  request_.keep_going = true;
  return *this;
}

Replay& Replay::with_state() {
  request_.want_state = true;
  return *this;
}

Replay& Replay::with_stack() {
  wants_stack_ = true;
  return *this;
}

Replay& Replay::with_progress(std::uint64_t first, std::optional<std::uint64_t> end,
                              const OnProgress& on_progress) {
  hooks_ = progress_hooks(first, end, on_progress);
  return *this;
}

Replay& Replay::launched_by(Launcher launcher) {
  launcher_ = std::move(launcher);
  return *this;
}

GameRun Replay::run() const {
  GameRun run = launcher_ ? launcher_(request_) : run_game(game_, request_, hooks_);
  if (wants_stack_) add_stack(game_, request_, run);
  excuse_quitting(log_, run);
  // The game names the log by its absolute path, as docs/protocol.md says, but the user knows the one they
  // typed.
  std::string& message = run.reply.finding.message;
  if (message.starts_with(request_.replay)) message.replace(0, request_.replay.size(), to_utf8(log_));
  return run;
}

Reply Replay::state_before(std::uint64_t step) const {
  return Replay(*this).until(step).with_state().run().reply;
}

GameRun Replay::write_log(const Path& new_log) const {
  Replay recorded = *this;
  recorded.keep_going().request().record = path_for_game(new_log);
  GameRun run = recorded.run();
  throw_if_recording_failed(run);
  return run;
}

Drawn Replay::draw(const Shot& shot, bool after_another) const {
  DrivenGame game({game_, log_});
  const std::uint64_t first = game.ask({}).next_index;
  if (shot.step && *shot.step < first) reject(fmt::format("the log starts at step {}", first));
  Overlay overlay(shot.stamps);
  const auto show_state = [&](std::optional<std::uint64_t> step) {
    return shot.stamps.empty() ? std::vector<FieldPath>()
                               : overlay.take(step, Tree(game.state().state).root());
  };
  if (shot.step) {
    const std::uint64_t earlier =
        std::min<std::uint64_t>(std::max<std::size_t>(overlay.states_needed(), 1) - 1, *shot.step - first);
    game.step(*shot.step - earlier - first, {});
    for (std::uint64_t step = *shot.step - earlier; step < *shot.step; ++step) {
      game.step(1, {});
      show_state(step);
    }
  }
  if (after_another) game.frame(shot.width, shot.height, shot.view);
  Finding replay = game.step(shot.step ? 1 : 0, {}).finding;
  const std::vector<FieldPath> missing = show_state(shot.step);
  Image image = game.frame(shot.width, shot.height, shot.view);
  if (!missing.empty())
    reject(fmt::format("there is no field '{}' to stamp on this frame", missing[0].text()));
  overlay.draw(image);
  return {std::move(image), std::move(replay)};
}

Replay replay_in(const Game& game, const Path& recording, const ReadOptions& read) {
  Replay replay(game, recording);
  if (read.max_snapshot_bytes != default_max_snapshot_bytes)
    replay.request().max_snapshot_bytes = read.max_snapshot_bytes;
  return replay;
}

Moment moment_before(LogReader& log, std::uint64_t index, const std::optional<Game>& game,
                     const OnProgress& on_progress) {
  log.seek(index);
  if (log.position() != index) throw_no_such_step(log, index < log.position() ? index : index - 1);
  Start saved = log.seek_keyframe(index);
  if (!game || (saved.index == index && saved.state() != nullptr)) return {std::move(saved)};

  Replay replay(*game, from_utf8(log.name()));
  Reply reply = replay.with_progress(log.start().index, index, on_progress).state_before(index);
  // The state that the game goes wrong with is worth seeing, but no later one is the recording's.
  const Finding& finding = reply.finding;
  const bool went_wrong_there = finding.verdict == Verdict::diverged && finding.step == index - 1;
  if ((finding.verdict != Verdict::match && !went_wrong_there) || reply.state.empty()) {
    reject(fmt::format(
        "{}: the game does not replay up to there: {}: {}{}", log.name(), to_string(finding.verdict),
        finding.message,
        finding.has_other_layout() ? "; renew the log first, with rerecord --if-equivalent" : ""));
  }
  Moment moment{{{reply.state_hash, {}, {}}, index}, reply.state_is_partial};
  moment.notes.push_back({NoteKind::state, {}, std::move(reply.state)});
  if (went_wrong_there) {
    moment.hash.reset();
    moment.doubts.push_back(
        fmt::format("the game diverges at step {}: this is its state, and not the recorded one", index - 1));
  } else if (const auto hashed = next_hashed_step(log, index - 1);
             index != log.start().index && hashed != index - 1) {
    confirm_by_later_hash(replay, hashed, moment);
  }
  if (!finding.unhashed.empty()) {
    moment.doubts.push_back(
        fmt::format("the unhashed field {} differs from the log's, and has the game's value here",
                    finding.unhashed[0].difference.path.shown()));
  }
  log.seek(index);
  return moment;
}

}  // namespace steplog::cli
