#include "cli/check/debugged_run.hpp"

#include "cli/check/variations.hpp"
#include "cli/system/shell_words.hpp"

namespace steplog::cli {

DebuggedRun::DebuggedRun(Game game, const Path& recording, std::optional<std::uint64_t> from,
                         const std::string& conditions, std::uint64_t step)
    : game_(std::move(game)), log_(recording), from_(from) {
  // The step may be one that hangs, and the debugger must still start.
  if (game_.timeout_seconds == 0) game_.timeout_seconds = Game().timeout_seconds;
  if (conditions.empty()) return;
  PinnedRunner& runner = runner_.emplace(game_);
  conditions_ = conditions_named(conditions, LogReader(recording).header(), runner.folder().path());
  // An experiment replays the pinned game's own log, which has a saved state wherever it is to load one.
  Request varied;
  varied.start_from = from_;
  if (conditions_.adjust) conditions_.adjust(varied);
  constexpr std::uint64_t steps_past_stop = 600;
  log_ = runner.folder() / "pinned.steplog";
  Request request = replay_request(recording);
  request.start_from = from_;
  request.stop_before = step + steps_past_stop;
  request.keep_going = true;
  request.record = path_for_game(log_);
  request.hash_every = 1;
  request.keyframe_every = static_cast<std::uint32_t>(varied.start_from.value_or(0));
  const PinnedRun pinned = runner.run(request);
  throw_if_recording_failed(pinned);
  if (!std::filesystem::exists(log_)) reject(pinned.reply.finding.message);
}

Replay DebuggedRun::replay() {
  Replay replay(game_, log_);
  replay.keep_going().request().start_from = from_;
  if (runner_)
    replay.launched_by(
        [this](const Request& request) -> GameRun { return runner_->run(request, conditions_); });
  return replay;
}

Request DebuggedRun::request() {
  Request request = replay().request();
  if (conditions_.adjust) conditions_.adjust(request);
  return request;
}

// The probe is for the game, and not for gdb itself.
std::vector<std::string> DebuggedRun::pin(Launch& launch) const {
  if (!runner_) return {};
  Launch pinned;
  runner_->pin(conditions_, 0, runner_->folder() / "report", pinned);
  launch.fixed_addresses = pinned.fixed_addresses;
  launch.only_cpu = pinned.only_cpu;
  std::string removed;
  std::string added;
  for (const auto& [name, value] : pinned.environment) {
    if (value) added += ' ' + shell_word(cat(name, '=', *value));
    if (!value) removed += " -u " + name;
  }
  std::vector<std::string> commands{"set exec-wrapper env" + removed + added};
  if (!pinned.fixed_addresses) commands.emplace_back("set disable-randomization off");
  if (has_setting("cycles=1")) commands.emplace_back("handle SIGSEGV nostop noprint pass");
  return commands;
}

}  // namespace steplog::cli
