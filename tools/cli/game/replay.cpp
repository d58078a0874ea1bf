#include "cli/game/replay.hpp"

#include "cli/game/driven_game.hpp"
#include "cli/logs/reading.hpp"

namespace steplog::cli {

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
  if (shot.step) game.step(*shot.step - first, {});
  if (after_another) game.frame(shot.width, shot.height, shot.view);
  Finding replay = game.step(shot.step ? 1 : 0, {}).finding;
  const Value state = shot.stamps.empty() ? Value() : game.state().state;
  Image image = game.frame(shot.width, shot.height, shot.view);
  if (!state.empty()) {
    const std::vector<FieldPath> missing = draw_stamps(shot.stamps, shot.step, Tree(state).root(), image);
    if (!missing.empty())
      reject(fmt::format("there is no field '{}' to stamp on this frame", missing[0].text()));
  }
  return {std::move(image), std::move(replay)};
}

Start moment_before(LogReader& log, std::uint64_t index, const std::optional<Game>& game,
                    const OnProgress& on_progress) {
  log.seek(index);
  if (log.position() != index) throw_no_such_step(log, index < log.position() ? index : index - 1);
  Start saved = log.seek_keyframe(index);
  if (!game || (saved.index == index && saved.state() != nullptr)) return saved;

  Reply reply = Replay(*game, from_utf8(log.name()))
                    .with_progress(log.start().index, index, on_progress)
                    .state_before(index);
  // The state that the game goes wrong with is worth seeing, but no later one is the recording's.
  const Finding& finding = reply.finding;
  const bool went_wrong_there = finding.verdict == Verdict::diverged && finding.step == index - 1;
  if ((finding.verdict != Verdict::match && !went_wrong_there) || reply.state.empty()) {
    reject(fmt::format("{}: the game does not replay up to there: {}: {}", log.name(),
                       to_string(finding.verdict), finding.message));
  }
  log.seek(index);
  Start replayed{{went_wrong_there ? std::nullopt : reply.state_hash, {}, {}}, index};
  replayed.notes.push_back({NoteKind::state, {}, std::move(reply.state)});
  return replayed;
}

}  // namespace steplog::cli
