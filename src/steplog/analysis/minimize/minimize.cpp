#include "steplog/analysis/minimize/minimize.hpp"

#include <algorithm>
#include <cctype>

#include "steplog/analysis/cut.hpp"
#include "steplog/analysis/minimize/shrinker.hpp"
#include "steplog/driver/command.hpp"
#include "steplog/state/compare.hpp"

namespace steplog::detail {
namespace {

// A way of failing. Two are the same if their kinds are equal and they have a field in common.
struct Failure {
  std::string kind;
  std::vector<std::string> fields;
  std::optional<std::uint64_t> step;
  std::string description;

  [[nodiscard]] bool is_like(const Failure& other) const {
    return kind == other.kind &&
           (fields.empty() || std::find_first_of(fields.begin(), fields.end(), other.fields.begin(),
                                                 other.fields.end()) != fields.end());
  }
};

// What an assertion said, less the numbers, which change with the inputs.
std::string last_words(std::string_view output) {
  output = output.substr(0, output.find_last_not_of("\r\n ") + 1);
  std::string line(output.substr(output.find_last_of('\n') + 1));
  std::erase_if(line, [](unsigned char c) { return std::isxdigit(c) != 0 || c == '-' || c == '.'; });
  return line;
}

std::optional<Failure> death_of(const GameRun& run) {
  if (!run.death || (run.death->exit && run.death->exit->clean())) return std::nullopt;
  const std::optional<Exit>& exit = run.death->exit;
  const bool spoke_last = exit && (exit->signal == 0 || exit->is_abort());
  return Failure{exit ? exit->describe() + (spoke_last ? last_words(run.death->error_output) : "") : "hang",
                 {},
                 run.death->step,
                 exit ? cat("the game dies with ", exit->describe()) : "the game hangs"};
}

class Judge {
 public:
  explicit Judge(const MinimizeOptions& options) : game(options.game), options_(options) {}

  [[nodiscard]] Path log() const { return folder_ / "run.steplog"; }

  /// Leaves the run's log behind if `keep_log`.
  std::optional<Failure> operator()(Request request, bool keep_log) {
    const bool by_log = options_.reference || !options_.command.empty();
    request.keep_going = true;
    if (keep_log || by_log) request.record = path_for_game(log());
    if (options_.reference) request.hash_every = 1;
    last = run_game(options_.reference.value_or(game), request);
    if (!last.reply.record_error.empty()) throw Error(Errc::io, last.reply.record_error);
    if (exit_code(last.reply.finding.verdict) == exit_code(Verdict::error) && !last.death)
      return std::nullopt;
    return options_.reference ? divergence() : by_log ? command_failure() : death_of(last);
  }

  Game game;
  GameRun last;

 private:
  std::optional<Failure> divergence() {
    const Finding finding = run_game(game, replay_request(log())).reply.finding;
    if (exit_code(finding.verdict) != exit_code(Verdict::diverged) || last.death) return std::nullopt;
    Failure failure{
        std::string(to_string(finding.verdict)), {}, finding.step.value_or(0), "the two builds differ"};
    for (const Difference& field : finding.fields) failure.fields.push_back(general_path(field.path));
    return failure;
  }

  std::optional<Failure> command_failure() {
    Launch launch{split_command(options_.command)};
    bool named = false;
    for (std::string& word : launch.words) {
      for (std::size_t at = word.find("{}"); at != std::string::npos; at = word.find("{}", at)) {
        word.replace(at, 2, to_utf8(log()));
        named = true;
      }
    }
    if (!named) launch.words.push_back(to_utf8(log()));
    const Exit exit = Process(launch).wait_for_exit();
    if (exit.clean()) return std::nullopt;
    return Failure{exit.describe(), {}, std::nullopt, cat("the command fails with ", exit.describe())};
  }

  const MinimizeOptions& options_;
  TempFolder folder_;
};

std::string size_of(const Moves& moves) {
  return cat(counted(moves.size(), "step"), ", ", count_inputs(moves), " with input");
}

}  // namespace

void minimize(const Path& recording, const MinimizeOptions& options,
              const std::function<void(const std::string&)>& tell,
              const std::function<void(const std::string&)>& on_best) {
  if (options.reference && !options.command.empty())
    throw Error(Errc::invalid_argument, "give --reference or --command, not both");
  options.output.check(recording);
  const std::string name = LogReader(recording).name();
  Judge judge(options);
  const std::optional<Failure> original = judge(replay_request(recording), true);
  if (!original && judge.last.reply.finding.actual_hash && !options.reference && options.command.empty()) {
    throw Error(Errc::invalid_argument, cat(name, ": ", judge.last.reply.finding.message,
                                            "; to minimize that, give --reference with a build that "
                                            "matches the log, and if there is none, run ",
                                            command_line("check", options.game, name)));
  }
  if (!original || judge.last.reply.default_input.empty()) {
    const Finding& finding = judge.last.reply.finding;
    if (exit_code(finding.verdict) == exit_code(Verdict::error))
      throw Error(Errc::invalid_argument, finding.message);
    throw Error(Errc::invalid_argument,
                cat(name, original ? ": the game fails before it takes any input" : ": it does not fail",
                    ", so there is nothing to minimize; "
                    "for a divergence give --reference, and for any other failure --command"));
  }

  // The game's own log has the inputs in its present types.
  const Value default_input = judge.last.reply.default_input;
  Play play(judge.log(), default_input);
  const TempFolder folder;
  const auto run = [&](const Moves& moves, bool keep_log) -> std::optional<std::size_t> {
    const std::optional<Failure> failure = judge(play.write(moves, folder / "inputs.steplog"), keep_log);
    if (!failure || !original->is_like(*failure)) return std::nullopt;
    return failure->step
               ? static_cast<std::size_t>(*failure->step - std::min(*failure->step, play.first_index()) + 1)
               : moves.size();
  };
  Moves failing = play.moves();
  tell(cat(original->description, "; starting from ", size_of(failing)));
  // Every success costs a wait, so the search takes a short pause for a hang, and the last run makes sure.
  if (original->kind == "hang") judge.game.timeout_seconds = std::min(judge.game.timeout_seconds, 0.5);
  const std::optional<std::size_t> length = run(failing, false);
  if (!length)
    throw Error(Errc::invalid_argument, cat(name, ": it does not fail the same way twice; run ",
                                            command_line("check", options.game, name)));
  failing.resize(std::min(*length, failing.size()));

  std::uint64_t runs = 0;
  std::optional<Shrinker> shrinker;
  shrinker.emplace(play, std::move(failing), default_input, [&](const Moves& moves) {
    on_best(cat(size_of(shrinker->best()), ", after ", counted(runs++, "run")));
    return run(moves, false);
  });
  std::optional<DeferredInterrupt> interrupt;
  try {
    shrinker->run();
  } catch (const Interrupted&) {
    interrupt.emplace();
    tell("interrupted; keeping the best so far");
  }

  judge.game = options.game;
  if (!run(shrinker->best(), true))
    tell("warning: the result did not fail when it was run once more, so the game may not repeat");
  repair(judge.log(), options.output, {});
  tell(cat("wrote ", to_utf8(options.output.path), ": ", size_of(shrinker->best()), ", after ",
           counted(runs, "run")));
  tell("next: " + command_line("dump", to_utf8(options.output.path)));
  interrupt.reset();
  throw_if_interrupted();
}

}  // namespace steplog::detail
