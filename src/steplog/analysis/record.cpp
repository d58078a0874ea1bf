#include "steplog/analysis/record.hpp"

#include "steplog/analysis/advice.hpp"
#include "steplog/analysis/script.hpp"
#include "steplog/analysis/survey.hpp"
#include "steplog/analysis/verify.hpp"

namespace steplog::detail {
namespace {

// Returns how many steps there will be.
std::uint64_t choose_source(const RecordOptions& options, const TempFolder& folder, Request& request) {
  constexpr std::uint64_t default_random_steps = 3600;
  if (options.random && !options.script.empty())
    throw Error(Errc::invalid_argument, "give --inputs or --random, not both");
  if (request.stop_before == 0U) throw Error(Errc::invalid_argument, "--steps must be at least 1");
  if (!options.script.empty()) {
    request.source = Source::script;
    request.replay = path_for_game(folder / "script");
    return request.stop_before.value_or(compile_script(options.script, folder / "script"));
  }
  if (!options.random && !request.stop_before) {
    throw Error(Errc::invalid_argument, "say what to record: --inputs SCRIPT, --random or --steps N");
  }
  request.source = options.random ? Source::random : Source::defaults;
  return *(request.stop_before = request.stop_before.value_or(default_random_steps));
}

}  // namespace

Outcome record(RecordOptions options, const OnProgress& on_progress) {
  const Path& path = options.output.path;
  options.output.check(options.script);
  const TempFolder folder;
  Request request = std::move(options.request);
  request.seed = request.seed.value_or(0);
  const std::uint64_t steps = choose_source(options, folder, request);

  // A new file is written in place, so that it is there even if this process is killed along with the game.
  Draft draft(std::filesystem::exists(path) ? draft_path(path) : path);
  request.record = path_for_game(draft.path());
  GameRun run = run_game(options.game, request, progress_hooks(0, steps, on_progress));
  if (!run.reply.record_error.empty()) throw Error(Errc::io, run.reply.record_error);
  std::error_code ignored;
  if (exit_code(run.reply.finding.verdict) == exit_code(Verdict::error) ||
      !std::filesystem::exists(draft.path(), ignored)) {
    Outcome outcome;
    outcome.recording = to_utf8(path);
    outcome.finding = std::move(run.reply.finding);
    outcome.death = std::move(run.death);
    outcome.next = "steplog record --help";
    return outcome;
  }

  draft.keep_as(path);
  ReadOptions read;
  read.max_snapshot_bytes = ceiling_snapshot_bytes;
  LogReader log(path, read);
  Outcome outcome = outcome_of(std::move(run), log);
  outcome.actual.reset();
  add_context(log, outcome);
  const Survey survey = survey_log(path, read);
  for (std::string& warning : survey.warnings()) outcome.finding.warnings.push_back(std::move(warning));
  outcome.end_index = survey.end_index();
  outcome.notes.push_back(cat(outcome.finding.verdict == Verdict::match ? "recorded " : "kept ",
                              counted(survey.end_index() - survey.first_index, "step"), " in ",
                              outcome.recording, " (", counted(survey.file_bytes, "byte"), ')'));
  outcome.next = advice_after_replay(outcome, options.game);
  return outcome;
}

}  // namespace steplog::detail
