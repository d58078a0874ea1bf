#include "steplog/analysis/debug.hpp"

#include "steplog/analysis/cut.hpp"
#include "steplog/driver/command.hpp"
#include "steplog/state/compare.hpp"

namespace steplog::detail {
namespace {

// As many as a CPU has debug registers. More would have gdb single-step the whole game.
constexpr std::size_t max_watchpoints = 4;

Value state_before_step(const Game& game, const Path& recording, std::uint64_t step) {
  Request request = replay_request(recording);
  request.keep_going = request.want_state = true;
  request.stop_before = step;
  return run_game(game, request).reply.state;
}

// A fingerprint names a column. The element at fault is likely among those that the step changes.
std::vector<std::string> elements_that_change(const Game& game, const Path& recording, std::uint64_t step,
                                              const std::vector<std::string>& columns) {
  const Value before = state_before_step(game, recording, step);
  const Value after = state_before_step(game, recording, step + 1);
  std::vector<std::string> paths;
  if (before.empty() || after.empty()) return paths;
  const auto in_columns = [&columns](std::string_view path) {
    return std::find(columns.begin(), columns.end(), general_path(path)) != columns.end();
  };
  for (const Difference& change :
       compare(Tree(before).root(), Tree(after).root(), Nans::fold, in_columns).hashed) {
    if (change.change == Change::value) paths.push_back(change.path);
  }
  return paths;
}

std::vector<std::string> paths_to_watch(const Outcome& outcome, const Game& game, const Path& recording,
                                        const std::function<void(const std::string&)>& tell) {
  std::vector<std::string> paths;
  std::vector<std::string> columns;
  for (const Difference& field : outcome.finding.fields) {
    if (field.change != Change::value && field.change != Change::fingerprint) continue;
    (field.path.find("[]") == std::string::npos ? paths : columns).push_back(field.path);
  }
  if (columns.empty() || !outcome.finding.step) return paths;
  const std::vector<std::string> changing =
      elements_that_change(game, recording, *outcome.finding.step, columns);
  if (changing.size() != 1) {
    tell(cat("the log names only ", columns[0], ", of which this step changes ",
             counted(changing.size(), "element"), "; --reference finds the one that differs"));
  }
  paths.insert(paths.end(), changing.begin(), changing.end());
  return paths;
}

}  // namespace

int debug(const Path& recording, const DebugOptions& options,
          const std::function<void(const std::string&)>& tell) {
  const Game& game = options.replay.game;
  Request request = replay_request(recording);
  request.keep_going = true;
  request.break_before = options.step;
  request.watch_paths = options.fields;
  LogReader log(recording);
  if (!options.step || options.fields.empty()) {
    const Outcome outcome = verify(recording, options.replay);
    const Finding& finding = outcome.finding;
    if (exit_code(finding.verdict) == exit_code(Verdict::error) && !finding.step)
      throw Error(Errc::invalid_argument, finding.message);
    if (!options.step && exit_code(finding.verdict) == exit_code(Verdict::diverged))
      request.break_before = finding.step.value_or(log.start().index);
    if (!request.break_before) {
      throw Error(Errc::invalid_argument,
                  cat(log.name(), ": no step of it diverges or is fatal; choose one with --step"));
    }
    if (!finding.message.empty()) tell(cat(to_string(finding.verdict), ": ", finding.message));
    if (options.fields.empty() && finding.step == request.break_before)
      request.watch_paths = paths_to_watch(outcome, game, recording, tell);
  }
  log.seek(*request.break_before);
  if (Entry entry; log.position() != *request.break_before || !log.next(entry))
    throw_no_such_step(log, *request.break_before);
  request.watch_paths.resize(std::min(request.watch_paths.size(), max_watchpoints));

  const TempFolder folder;
  const Exchange exchange{folder.path()};
  Launch launch = prepare_launch(game, request, exchange);
  std::vector<std::string> words = split_command(options.debugger);
  words.insert(words.begin() + 1,
               {"-quiet", "-ex", "run", "-ex", "source " + to_utf8(exchange.debugger_script_path())});
  words.emplace_back("--args");
  launch.words.insert(launch.words.begin(), words.begin(), words.end());
  launch.interactive = true;
  return Process(launch).wait_for_exit().clean() ? 0 : exit_code(Verdict::error);
}

}  // namespace steplog::detail
