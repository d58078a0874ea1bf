#include "cli/game/game.hpp"

#include "cli/system/shell_words.hpp"

namespace steplog::cli {
namespace {

using Phase = Progress::Phase;

Progress read_progress(const Exchange& exchange) {
  std::error_code ignored;
  if (!std::filesystem::exists(exchange.progress_path(), ignored)) return {};
  Progress progress;
  FileSystem::real()
      .open(exchange.progress_path())
      ->read(0, {reinterpret_cast<std::uint8_t*>(&progress), sizeof progress});
  return progress;
}

Reply read_reply(const Game& game, const Exchange& exchange) {
  Reply reply;
  std::error_code ignored;
  if (!std::filesystem::exists(exchange.reply_path(), ignored)) return reply;
  try {
    reply = decode_message<Reply>(read_file(exchange.reply_path(), max_message_bytes));
  } catch (const Error& error) {
    reply = {};
    reply.final = true;
    reply.finding.verdict = Verdict::error;
    reply.finding.message = fmt::format("{}: its result cannot be read: {}", game.command, error.what());
  }
  return reply;
}

std::string place_of(const Progress& progress) {
  switch (progress.phase) {
    case Phase::in_step:
      return progress.steps_in_flight > 1 ? fmt::format("inside one of steps {} to {}", progress.step,
                                                        progress.step + progress.steps_in_flight - 1)
                                          : fmt::format("inside step {}", progress.step);
    case Phase::between_steps: return fmt::format("before step {}", progress.step);
    case Phase::finished: return "after its last step";
    default: return "before its first step";
  }
}

// Turns what became of the process into the finding, unless the game had found something worse before.
void judge(const Game& game, const Progress& progress, Death death, GameRun& run) {
  Finding& finding = run.reply.finding;
  const bool all_matched = steps_matched(finding.verdict);
  const bool signalled =
      death.exit && (death.exit->signal != 0 || death.exit->code > 128 || death.exit->code < 0);
  if (run.reply.final) {
    // A game may return the verdict's exit code, or 0 whatever the verdict.
    const int own_code = exit_code(run.reply.record_error.empty() ? finding.verdict : Verdict::error);
    // One that stopped early with another code has most likely said why.
    if (finding.verdict == Verdict::exited_early && death.exit && !signalled && death.exit->code != 0 &&
        death.exit->code != own_code) {
      finding.message += fmt::format(", and ended with {}", death.exit->describe());
      run.death = std::move(death);
      return;
    }
    if (!all_matched || (death.exit && !signalled && (death.exit->code == 0 || death.exit->code == own_code)))
      return;
  }

  std::string what = fmt::format("the game made no progress for {} s {}", shortest(game.timeout_seconds),
                                 place_of(progress));
  Verdict verdict = Verdict::timed_out;
  if (death.exit && progress.phase == Phase::unclaimed && !signalled) {
    verdict = Verdict::error;
    what = fmt::format(
        "{}: ended with {} and never took the request; a game must call steplog::run, or make a Session with "
        "Options::from_environment",
        game.command, death.exit->describe());
  } else if (death.exit) {
    verdict = death.exit->clean() ? Verdict::exited_early : Verdict::crashed;
    what = fmt::format("the game {} {}, with {}", death.exit->clean() ? "exited" : "died", place_of(progress),
                       death.exit->describe());
  }

  death.inside_step = progress.phase == Phase::in_step;
  if (death.inside_step || progress.phase == Phase::between_steps) death.step = progress.step;
  // Any step in flight may be at fault, and a replay must reach the last of them to fail again.
  const bool is_range = death.inside_step && progress.steps_in_flight > 1;
  if (is_range) *death.step += progress.steps_in_flight - 1;
  run.death = std::move(death);
  if (!all_matched) return finding.warn("later, " + what);
  finding.verdict = verdict;
  finding.message = std::move(what);
  finding.steps_checked = progress.steps_checked;
  finding.hashes_checked = progress.hashes_checked;
  finding.step = run.death->step;
  if (is_range) finding.earliest_step = progress.step;
}

}  // namespace

std::string path_for_game(const Path& path) { return to_utf8(std::filesystem::absolute(path)); }

void throw_if_recording_failed(const GameRun& run) {
  if (!run.reply.record_error.empty()) throw Error(Errc::io, run.reply.record_error);
}

RunHooks progress_hooks(std::uint64_t first, std::optional<std::uint64_t> end,
                        const OnProgress& on_progress) {
  if (!on_progress) return {};
  return {.on_progress = [=](const Progress& progress) {
    const auto done = static_cast<double>(progress.step - std::min(first, progress.step));
    on_progress(end && *end > first ? done / static_cast<double>(*end - first) : -1);
  }};
}

Request replay_request(const Path& log) {
  Request request;
  request.source = Source::log;
  request.replay = path_for_game(log);
  return request;
}

Launch prepare_launch(const Game& game, const Request& request, const Exchange& exchange) {
  FileSystem::real().create(exchange.request_path(), Existing::replace)->write(0, encode_message(request));
  return {split_command(game.command),
          {{request_variable, to_utf8(exchange.folder)}, {"STEPLOG_RECORD", {}}, {"STEPLOG_REPLAY", {}}},
          request.channel.has_value()};
}

RunningGame::RunningGame(Game game, const Request& request, RunHooks hooks)
    : game_(std::move(game)), hooks_(std::move(hooks)), records_(!request.record.empty()) {
  Launch launch = prepare_launch(game_, request, exchange_);
  if (hooks_.prepare) hooks_.prepare(launch, exchange_);
  process_.emplace(launch);
}

// Until it has a message; or until it ends or hangs, and then there is no process any more.
void RunningGame::wait() {
  using std::chrono::steady_clock;
  Progress last;
  auto last_moved = steady_clock::now();
  while (!(death_.exit = process_->wait(std::chrono::milliseconds(25)))) {
    if (process_->has_message()) return;
    const Progress now = read_progress(exchange_);
    if (now.beats != last.beats || now.phase != last.phase) last_moved = steady_clock::now();
    last = now;
    if (hooks_.on_progress) hooks_.on_progress(now);
    // Closing a long recording takes a while, and is no hang.
    const double closing =
        now.phase == Phase::finished && records_ ? 1e-5 * static_cast<double>(now.beats) : 0;
    const std::chrono::duration<double> stalled = steady_clock::now() - last_moved;
    if (game_.timeout_seconds > 0 && stalled.count() > game_.timeout_seconds + closing) break;
  }
  death_.error_output = process_->error_output();
  process_.reset();
}

std::optional<DriveResponse> RunningGame::ask(const DriveCommand& command) {
  if (!process_ || !process_->channel()) return std::nullopt;
  process_->channel()->send(encode_message(command));
  wait();
  const std::optional<Buffer> message = process_ ? process_->channel()->receive() : std::nullopt;
  return message ? std::optional(decode_message<DriveResponse>(*message)) : std::nullopt;
}

GameRun RunningGame::finish() {
  if (process_) {
    process_->channel().reset();  // Which tells the game to stop.
    wait();
  }
  GameRun run{read_reply(game_, exchange_), {}};
  judge(game_, read_progress(exchange_), death_, run);
  return run;
}

GameRun run_game(const Game& game, const Request& request, const RunHooks& hooks) {
  return RunningGame(game, request, hooks).finish();
}

}  // namespace steplog::cli
