#include "steplog/analysis/verify.hpp"

#include "steplog/analysis/advice.hpp"
#include "steplog/analysis/cut.hpp"
#include "steplog/analysis/pictures.hpp"
#include "steplog/analysis/plot.hpp"
#include "steplog/analysis/survey.hpp"
#include "steplog/state/compare.hpp"

namespace steplog::detail {
namespace {

bool is_state_mismatch(const Finding& finding) {
  return (finding.verdict == Verdict::diverged || finding.verdict == Verdict::start_differs) &&
         finding.actual_hash;
}

void add_reference_values(const Game& reference, Request request, const Value& actual, Outcome& outcome) {
  Finding& finding = outcome.finding;
  request.stop_before = finding.step ? *finding.step + 1 : outcome.first_index;
  const Reply reply = run_game(reference, request).reply;
  if (reply.finding.verdict != Verdict::match || reply.state.empty()) {
    outcome.notes.push_back(
        cat("the reference build does not match the log either, so it has no values to give (",
            to_string(reply.finding.verdict), ": ", reply.finding.message, ')'));
    return;
  }
  take_comparison(compare(Tree(reply.state).root(), Tree(actual).root()), finding);
  finding.message = describe_mismatch(finding);
  if (!std::exchange(finding.stages, {}).empty()) name_stages(finding);
  outcome.notes.emplace_back("the reference build matches the log, and gave the expected values");
}

// The game stops at the first difference, and so never sees damage that comes after it.
void look_for_damage(LogReader& log, Outcome& outcome) {
  for (Entry entry; next_entry(log, entry, {});) {
  }
  outcome.end_index = log.position();
  if (log.ending().verdict != Verdict::damaged) return;
  outcome.finding.verdict = Verdict::damaged;
  outcome.finding.message = cat(log.ending().message, "; before that, ", outcome.finding.message);
}

// Under the recording's name and a hash of its path, since two folders may have one name.
void keep_run(const Path& run_log, const Path& folder, Outcome& outcome) {
  if (!std::filesystem::exists(run_log)) return;
  const std::string id = hex(xxh3(outcome.recording.data(), outcome.recording.size()), 6);
  const Path kept =
      folder / from_utf8(cat(to_utf8(from_utf8(outcome.recording).stem()), '-', id, ".steplog"));
  try {
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    repair(run_log, {kept, true}, {});
    outcome.run_log = to_utf8(kept);
    outcome.notes.push_back("this run's own log is " + outcome.run_log);
  } catch (const Error& error) {
    outcome.finding.warnings.push_back(cat("this run's own log was not kept: ", error.what()));
  }
}

Outcome replay(const Path& recording, const VerifyOptions& options, const OnProgress& on_progress) {
  LogReader log(recording, options.read);
  Request request = replay_request(recording);
  request.want_state = options.reference.has_value();
  if (options.read.max_snapshot_bytes != default_max_snapshot_bytes) {
    request.max_snapshot_bytes = options.read.max_snapshot_bytes;
  }
  const TempFolder folder;
  Request recorded = request;
  if (!options.failed_runs.empty()) recorded.record = path_for_game(folder / "run");
  GameRun run =
      run_game(options.game, recorded, progress_hooks(log.start().index, log.declared_end(), on_progress));
  const Value actual = std::move(run.reply.state);
  Outcome outcome = outcome_of(std::move(run), log);
  add_context(log, outcome);
  if (options.reference && is_state_mismatch(outcome.finding) && !actual.empty()) {
    add_reference_values(*options.reference, request, actual, outcome);
  }
  if (exit_code(outcome.finding.verdict) != exit_code(Verdict::diverged)) return outcome;
  keep_run(folder / "run", options.failed_runs, outcome);
  look_for_damage(log, outcome);
  if (!options.with_pictures) return outcome;
  add_pictures(options.game, options.reference, outcome);
  add_plots({{recording}, {}, {}, {}, options.game, options.reference, options.read}, outcome);
  return outcome;
}

}  // namespace

RunHooks progress_hooks(std::uint64_t first, std::optional<std::uint64_t> end,
                        const OnProgress& on_progress) {
  if (!on_progress) return {};
  return {.on_progress = [=](const Progress& progress) {
    const auto done = static_cast<double>(progress.step - std::min(first, progress.step));
    on_progress(end && *end > first ? done / static_cast<double>(*end - first) : -1);
  }};
}

Outcome outcome_of(GameRun run, const LogReader& log) {
  Outcome outcome;
  outcome.recording = log.name();
  outcome.finding = std::move(run.reply.finding);
  // The game was given the absolute path, and the user knows the one that they typed.
  const std::string absolute = path_for_game(from_utf8(log.name()));
  if (outcome.finding.message.starts_with(absolute))
    outcome.finding.message.replace(0, absolute.size(), log.name());
  outcome.expected = log.header();
  if (!run.reply.header.build.empty()) outcome.actual = std::move(run.reply.header);
  outcome.death = std::move(run.death);
  return outcome;
}

Outcome verify(const Path& recording, const VerifyOptions& options, const OnProgress& on_progress) {
  const auto began = std::chrono::steady_clock::now();
  Outcome outcome;
  try {
    outcome = replay(recording, options, on_progress);
  } catch (const Error& error) {
    outcome = failed_outcome(recording, error);
  }
  outcome.next = advice_after_replay(outcome, options.game, options.reference);
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return outcome;
}

}  // namespace steplog::detail
