#include "cli/commands/verbs.hpp"
#include "cli/console/reporter.hpp"
#include "cli/files/output.hpp"
#include "cli/logs/log_summary.hpp"
#include "cli/logs/script.hpp"
#include "cli/report/advice.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {
namespace {

struct RecordOptions {
  Game game;
  Output output;
  Path script;
  bool random = false;
  /// The steps, the seed and the detail are set here; the rest is filled in.
  Request request;
};

// Returns how many steps there will be.
std::uint64_t choose_source(const RecordOptions& options, const TempFolder& folder, Request& request) {
  constexpr std::uint64_t default_random_steps = 3600;
  if (options.random && !options.script.empty()) reject("give --inputs or --random, not both");
  if (request.stop_before == 0U) reject("--steps must be at least 1");
  if (!options.script.empty()) {
    request.source = Source::script;
    request.replay = path_for_game(folder / "script");
    return request.stop_before.value_or(compile_script(options.script, folder / "script"));
  }
  if (!options.random && !request.stop_before) {
    reject("say what to record: --inputs SCRIPT, --random or --steps N");
  }
  request.source = options.random ? Source::random : Source::defaults;
  return *(request.stop_before = request.stop_before.value_or(default_random_steps));
}

bool has_steps(const Path& log) {
  try {
    Entry first;
    return LogReader(log, {ceiling_snapshot_bytes}).next(first) && first.finished;
  } catch (const Error&) {
    return false;
  }
}

// The log is kept if the game finished, crashed, hung or quit. Throws for bad options and for a bad script.
Outcome record(RecordOptions options, const OnProgress& on_progress) {
  const Path& path = options.output.path;
  options.output.check(options.script);
  const TempFolder folder;
  Request request = std::move(options.request);
  request.seed = request.seed.value_or(0);
  const std::uint64_t steps = choose_source(options, folder, request);

  Draft draft(options.output);
  request.record = path_for_game(draft.path());
  RunHooks hooks = progress_hooks(0, steps, on_progress);
  hooks.on_progress = [&draft, tell = hooks.on_progress](const Progress& progress) {
    draft.show();
    if (tell) tell(progress);
  };
  GameRun run = run_game(options.game, request, hooks);
  if (std::string& error = run.reply.record_error; error.starts_with(request.record))
    error.replace(0, request.record.size(), to_utf8(path));
  throw_if_recording_failed(run);
  add_stack(options.game, request, run);
  std::error_code ignored;
  const bool has_log =
      !is_unjudged(run.reply.finding.verdict) && std::filesystem::exists(draft.path(), ignored);
  const bool spares_old_log = has_log && options.output.force && has_steps(path) && !has_steps(draft.path());
  if (!has_log || spares_old_log) {
    Outcome outcome;
    outcome.recording = to_utf8(path);
    outcome.finding = std::move(run.reply.finding);
    outcome.death = std::move(run.death);
    if (spares_old_log)
      outcome.notes.emplace_back("the game finished no step, so the old log was not replaced");
    outcome.next = "steplog record --help";
    return outcome;
  }

  draft.keep();
  ReadOptions read;
  read.max_snapshot_bytes = ceiling_snapshot_bytes;
  LogReader log(path, read);
  Outcome outcome = outcome_of(std::move(run), log);
  outcome.actual.reset();
  add_context(log, outcome);
  const LogSummary summary = summarize_log(path, read);
  for (std::string& warning : summary.warnings()) outcome.finding.warn(std::move(warning));
  outcome.log->end_index = summary.end_index();
  outcome.notes.push_back(fmt::format("{} {} in {} ({})",
                                      outcome.finding.verdict == Verdict::match ? "recorded" : "kept",
                                      counted(summary.end_index() - summary.first_index, "step"),
                                      outcome.recording, counted(summary.file_bytes, "byte")));
  outcome.next = advice_after_replay("record", outcome, options.game);
  return outcome;
}

}  // namespace

void define_record(Command& command) {
  const auto options = std::make_shared<RecordOptions>();
  Request& request = options->request;
  command.game(options->game);
  command.output(options->output);
  command.path("--inputs", "A script of JSON lines, or - for standard input", options->script);
  command.flag("--random", "Make up the inputs from the seed; 3600 steps unless --steps says otherwise",
               options->random);
  command.number("--steps", "How many steps to record; those with no other input get the default",
                 request.stop_before);
  command.number("--seed", "The game's seed (default 0)", request.seed);
  command.text("--detail", "LEVEL", "hash, fields (the default) or full",
               [&request](const std::string& name) {
                 request.detail = parse_detail(name);
                 if (!request.detail)
                   reject(fmt::format("--detail needs hash, fields or full, not '{}'", name));
               });
  command.number("--hash-every", "Hash one step in this many", request.hash_every);
  command.number("--keyframe-every", "Save the state after this many steps; 0 is never (default 4096)",
                 request.keyframe_every);
  command.texts("--tag", "KEY=VALUE", "A note to keep in the log", [&request](const std::string& tag) {
    const std::size_t split = tag.find('=');
    if (split == std::string::npos) reject(fmt::format("--tag needs KEY=VALUE, not '{}'", tag));
    request.tags[tag.substr(0, split)] = tag.substr(split + 1);
  });
  command.words("--watch", "PATH", "Fields whose values to log on every step, for plot and diff",
                request.watch);
  command.examples(
      "  steplog record --game ./pong --random --steps 3600 --seed 7 -o run.steplog\n"
      "  echo '{\"input\": {\"left\": true}, \"repeat\": 30}' | steplog record --game ./pong --inputs - -o "
      "left.steplog");
  command.action([options] {
    const Outcome outcome = record(*options, ProgressBar("recording").callback());
    if (outcome.finding.verdict == Verdict::error && !outcome.death) reject(outcome.finding.message);
    if (outcome.finding.verdict != Verdict::match) return print_outcome(outcome);
    print_lines(outcome.notes);
    for (const Warning& warning : outcome.finding.warnings) print_remarks({"warning: " + warning.text});
    return 0;
  });
}

}  // namespace steplog::cli
