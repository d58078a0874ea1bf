#include "cli/game/game.hpp"

#include "base/file_error.hpp"
#include "cli/system/process_tree.hpp"
#include "cli/system/shell_words.hpp"
#include "log/language.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

using Phase = Progress::Phase;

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
  const bool signalled = death.is_by_signal();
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

// The game's reply and its exit code are then those of different runs.
void judge_restart(const Game& game, Finding& finding) {
  const std::string what = fmt::format("{} started the game more than once", game.command);
  if (is_failure(finding.verdict)) return finding.warn(what + "; this is what became of its first run");
  finding.verdict = Verdict::error;
  finding.message = what + ", and a request is for one run";
}

void require_room_in(const TempFolder& folder) {
  try {
    FileSystem::real().create(folder / "room", Existing::replace)->write(0, bytes_of(std::string(4096, 'x')));
  } catch (const NoRoom&) {
    throw NoRoom(to_utf8(folder.path().parent_path()),
                 "the folder for temporary files is full; set TMPDIR to another");
  }
}

}  // namespace

Progress read_progress(const Exchange& exchange) {
  std::error_code ignored;
  if (!std::filesystem::exists(exchange.progress_path(), ignored)) return {};
  Progress progress;
  FileSystem::real()
      .open(exchange.progress_path())
      ->read(0, {reinterpret_cast<std::uint8_t*>(&progress), sizeof progress});
  return progress;
}

RunHooks tracing_hooks() {
  return {.prepare = [](Launch& launch, const Exchange& exchange) {
    launch.traced = CrashTracer::is_available();
    launch.game_lock = exchange.progress_path();
    // The leak checker traces its own process, and fails if that is traced already.
    launch.environment["LSAN_OPTIONS"] = get_environment("LSAN_OPTIONS").value_or("") + ":detect_leaks=0";
  }};
}

void add_stack(const Game& game, Request request, GameRun& run) {
  if (!run.death || !run.death->is_crash() || run.death->exit->is_kill() || !CrashTracer::is_available())
    return;
  // A script that exits with an error has printed its own stack.
  if (!run.death->is_by_signal() && (!run.death->inside_step || is_scripted(run.reply.header))) return;
  request.record.clear();
  const auto is_same = [&run](const std::optional<Death>& death) {
    return death && death->is_crash() && death->step == run.death->step;
  };
  std::optional<Death> again;
  // A late crash mostly comes again from the last keyframe.
  if (run.reply.can_load && request.source == Source::log && !request.start_from &&
      run.reply.finding.steps_checked > long_log_steps) {
    Request shorter = request;
    shorter.start_from = run.death->step;
    shorter.stop_before = run.death->step.value_or(0) + 1;
    again = run_game(game, shorter, tracing_hooks()).death;
  }
  if (!is_same(again)) again = run_game(game, request, tracing_hooks()).death;
  if (is_same(again)) {
    run.death->stack = again->stack;
  } else {
    run.reply.finding.warn("the crash did not come again in a second run, so its stack is not known");
  }
}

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

Launch prepare_launch(const Game& game, Request request, const Exchange& exchange) {
  request.layout = game.layout;
  FileSystem::real().create(exchange.request_path(), Existing::replace)->write(0, encode_message(request));
  return {split_command(game.command),
          {{request_variable, to_utf8(exchange.folder)}, {"STEPLOG_RECORD", {}}, {"STEPLOG_REPLAY", {}}},
          request.channel.has_value()};
}

RunningGame::RunningGame(Game game, const Request& request, RunHooks hooks)
    : game_(std::move(game)), hooks_(std::move(hooks)), record_(from_utf8(request.record)) {
  Launch launch = prepare_launch(game_, request, exchange_);
  if (hooks_.prepare) hooks_.prepare(launch, exchange_);
  process_.emplace(launch);
}

// Until it has a message; or until it ends or hangs, and then there is no process any more.
void RunningGame::wait() {
  using std::chrono::steady_clock;
  Progress last;
  bool was_closing = false;
  auto last_moved = steady_clock::now();
  while (!(death_.exit = process_->wait(std::chrono::milliseconds(25)))) {
    if (process_->has_message()) return;
    const Progress now = read_progress(exchange_);
    const bool has_moved = now.beats != last.beats || now.phase != last.phase;
    const bool is_closing =
        now.phase == Phase::finished && (has_moved || was_closing) && !read_reply(game_, exchange_).final;
    // Once its log is closed, the game has the whole timeout in which to exit.
    if (has_moved || is_closing != was_closing) last_moved = steady_clock::now();
    last = now;
    was_closing = is_closing;
    if (hooks_.on_progress) hooks_.on_progress(now);
    const std::chrono::duration<double> stalled = steady_clock::now() - last_moved;
    if (game_.timeout_seconds > 0 && stalled.count() > time_allowed(is_closing)) break;
  }
  death_.output = process_->output();
  death_.error_output = process_->error_output();
  death_.stack = own_frames(process_->stack());
  end_process();
}

// Closing a log is steplog's own work, and no hang. It is given a minute, and a second for each megabyte.
double RunningGame::time_allowed(bool is_closing) const {
  const double usual = game_.timeout_seconds;
  if (!is_closing) return usual;
  std::error_code unknown;
  const std::uintmax_t bytes = std::filesystem::file_size(record_, unknown);
  return unknown ? usual : usual + 60 + 1e-6 * static_cast<double>(bytes);
}

std::optional<int> RunningGame::process_id() const { return lock_holder(exchange_.progress_path()); }

// A launcher may have let go of the game, which is then no descendant of the process any more.
void RunningGame::end_process() {
  if (!process_) return;
  process_.reset();
  if (const std::optional<int> game = process_id()) kill_tree(*game);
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
  GameRun run{read_reply(game_, exchange_), {}, death_.exit && death_.exit->clean()};
  if (!run.reply.final) require_room_in(folder_);
  std::error_code ignored;
  const bool was_restarted = std::filesystem::exists(exchange_.restarted_path(), ignored);
  if (!was_restarted || !run.reply.final) judge(game_, read_progress(exchange_), death_, run);
  if (was_restarted) {
    judge_restart(game_, run.reply.finding);
    run.exited_cleanly = false;
  }
  return run;
}

GameRun run_game(const Game& game, const Request& request, const RunHooks& hooks) {
  return RunningGame(game, request, hooks).finish();
}

}  // namespace steplog::cli
