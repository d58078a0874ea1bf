#include "cli/verify/verify.hpp"

#include "base/file_error.hpp"
#include "cli/corpus/corpus.hpp"
#include "cli/frames/pictures.hpp"
#include "cli/logs/reading.hpp"
#include "cli/logs/repair.hpp"
#include "cli/plot/field_series.hpp"
#include "cli/report/advice.hpp"
#include "cli/report/layout_json.hpp"
#include "compare/checkpoints.hpp"
#include "compare/values.hpp"
#include "layout/projector.hpp"

namespace steplog::cli {
namespace {

// The reference is judged as the game is, so it may have a third layout. The declarations are not about it.
Replay reference_replay(const Path& recording, const VerifyOptions& options, bool by_common_fields) {
  Game reference = *options.reference;
  reference.layout.common_fields = by_common_fields;
  return replay_in(reference, recording, options.read);
}

const Value& state_to_compare(const Reply& reply) {
  return reply.state_as_logged.empty() ? reply.state : reply.state_as_logged;
}

void compare_shared_fields(const Value& expected, const Value& actual, Finding& finding) {
  std::vector<FieldPath> left_out;
  for (const LayoutChange& change : finding.layout_changes) {
    if (finding.coverage->not_compared.contains(change.path.text())) left_out.push_back(change.path);
  }
  Comparison comparison = compare_as_data(Tree(without_fields(Tree(expected).root(), left_out)).root(),
                                          Tree(without_fields(Tree(actual).root(), left_out)).root());
  if (comparison.hashed.empty()) return;
  finding.fields = std::move(comparison.hashed);
  finding.unlisted_fields = comparison.unlisted;
}

void add_reference_values(const Path& recording, const VerifyOptions& options, const Value& actual,
                          Finding& finding, Outcome& outcome) {
  if (!options.reference || !is_state_mismatch(finding) || actual.empty()) return;
  const Replay replay = reference_replay(recording, options, finding.coverage.has_value());
  const std::uint64_t first = outcome.log->first_index;
  const std::uint64_t end = finding.step ? *finding.step + 1 : first;
  const auto has_values = [](const Reply& reply) {
    return reply.finding.verdict == Verdict::match && !reply.state.empty();
  };
  Reply reply;
  if (end - first > long_log_steps)
    reply = Replay(replay).from(finding.earliest_step.value_or(end - 1)).state_before(end);
  if (!has_values(reply) && (end - first <= long_log_steps || reply.can_load))
    reply = replay.state_before(end);
  if (!has_values(reply)) {
    outcome.notes.push_back(
        fmt::format("the reference build does not match the log either, so it has no values to give ({}: {})",
                    to_string(reply.finding.verdict), reply.finding.message));
    return;
  }
  take_reference_values(reply, actual, finding);
  outcome.notes.emplace_back("the reference build matches the log, and gave the expected values");
}

Value state_of(GameRun& run) {
  return std::move(run.reply.finding.layout_changes.empty() || run.reply.state_as_logged.empty()
                       ? run.reply.state
                       : run.reply.state_as_logged);
}

// The verdict stays, but a second replay tells a harmless commit from one that also has a regression.
void judge_shared_fields(const Path& recording, const VerifyOptions& options, Outcome& outcome) {
  Game game = options.game;
  game.layout.common_fields = true;
  Replay replay = replay_in(game, recording, options.read);
  if (options.reference) replay.with_state();
  GameRun run = replay.run();
  Finding& shared = run.reply.finding;
  if (!shared.coverage) shared.coverage.emplace();
  add_reference_values(recording, options, state_of(run), shared, outcome);
  if (take_layout_from(shared, outcome.finding)) outcome.shared = std::move(shared);
}

// The game stops at the first difference, and so never sees damage that comes after it.
void look_for_damage(LogReader& log, Outcome& outcome) {
  for (Entry entry; next_entry(log, entry, {});) {
  }
  outcome.log->end_index = log.position();
  if (log.ending().verdict != Verdict::damaged) return;
  outcome.finding.verdict = Verdict::damaged;
  outcome.finding.message = fmt::format("{}; before that, {}", log.ending().message, outcome.finding.message);
}

// Under the recording's name and a hash of its path, since two folders may have one name.
void keep_run(const Path& run_log, const Path& folder, Outcome& outcome) {
  if (!std::filesystem::exists(run_log)) return;
  const std::string id = hex(xxh3(outcome.recording.data(), outcome.recording.size()), 6);
  const Path kept =
      folder / from_utf8(fmt::format("{}-{}.steplog", to_utf8(from_utf8(outcome.recording).stem()), id));
  try {
    std::error_code ignored;
    // A folder that was there before may be the user's own.
    if (std::filesystem::create_directories(folder, ignored)) write_file(folder / failed_runs_marker, {});
    repair(run_log, {kept, true});
    outcome.attachments.run_log = to_utf8(kept);
    outcome.notes.push_back("this run's own log is " + outcome.attachments.run_log);
  } catch (const Error& error) {
    outcome.finding.warn(fmt::format("this run's own log was not kept: {}", error.what()));
  }
}

// The run's own log is only an extra, so it must not cost the verdict.
GameRun run_and_record(const Replay& replay, const Path& run_log) {
  std::string trouble;
  try {
    Replay recorded = replay;
    recorded.request().record = path_for_game(run_log);
    recorded.request().skip_files = false;
    GameRun run = recorded.run();
    if (!run.reply.record_error.empty() && is_failure(run.reply.finding.verdict))
      run.reply.finding.warn("this run's own log is not whole: " + run.reply.record_error);
    return run;
  } catch (const NoRoom& error) {
    trouble = error.what();
  }
  std::error_code ignored;
  std::filesystem::remove(run_log, ignored);
  GameRun run = replay.run();
  if (is_failure(run.reply.finding.verdict))
    run.reply.finding.warn("this run's own log was not kept: " + trouble);
  return run;
}

void add_recovered_values(LogReader& log, const Value& framed, double seconds, Outcome& outcome) {
  if (framed.empty() || !lacks_values(outcome.finding) || outcome.finding.has_other_layout()) return;
  try {
    outcome.recovered = recover({framed}, digest_in(log, outcome.finding.step), seconds);
  } catch (const Error&) {  // The report is complete without them.
  }
  // A guess needs the longer search of `why`, and its wording.
  if (!outcome.recovered.is_confirmed) outcome.recovered = {};
}

void add_evidence(LogReader& log, Outcome& outcome) {
  try {
    outcome.evidence = gather_evidence(outcome.finding, log, outcome.actual.value_or(Header()));
  } catch (const Error& error) {
    outcome.finding.warn(fmt::format("the log's notes on changes cannot be read: {}", error.what()));
  }
}

void add_pictures_cheaply(const VerifyOptions& options, bool can_load, Outcome& outcome) {
  const Finding& finding = outcome.finding;
  std::optional<Scene> scene;
  if (can_load && finding.step > outcome.log->first_index + long_log_steps && !finding.has_other_layout())
    scene.emplace(Scene::Setup{options.game, from_utf8(outcome.recording), finding, true,
                               steps_plotted_before, options.read});
  add_pictures(options, scene ? &*scene : nullptr, outcome);
}

Outcome replay_and_explain(const Path& recording, const VerifyOptions& options, const OnProgress& on_progress,
                           ReplayFacts* facts) {
  // More than this could not be searched in time.
  const std::uint64_t searchable_bytes = (options.keeps_state ? 64 : 2) * mebibyte;
  LogReader log(recording, options.read);
  const TempFolder folder;
  Replay replay = replay_in(options.game, recording, options.read);
  replay.with_progress(log.start().index, log.declared_end(), on_progress);
  if (options.reference || options.keeps_state) replay.with_state();
  if (options.with_stack) replay.with_stack();
  if (options.seconds_for_values > 0) replay.request().framed_state_limit = searchable_bytes;
  replay.request().skip_files = log.header().files.empty();
  const Path run_log = options.failed_runs.empty() ? options.own_log : folder / "run";
  GameRun run = run_log.empty() ? replay.run() : run_and_record(replay, run_log);
  const Value actual = state_of(run);
  const ReplayFacts own{run.reply.can_load, options.keeps_state ? actual : Value(),
                        std::move(run.reply.framed_state)};
  if (facts != nullptr) *facts = own;
  Outcome outcome = outcome_of(std::move(run), log);
  add_context(log, outcome);
  Finding& finding = outcome.finding;
  if (!finding.coverage && !finding.layout_changes.empty() && finding.has_other_layout()) {
    judge_shared_fields(recording, options, outcome);
  } else {
    add_reference_values(recording, options, actual, finding, outcome);
  }
  if (options.game.layout.common_fields && is_state_mismatch(finding) && !finding.coverage)
    finding.warn(
        "this verdict is by all fields: the game was built with steplog 1, which cannot compare common "
        "fields");
  add_evidence(log, outcome);
  if (!is_failure(outcome.finding.verdict)) return outcome;
  add_recovered_values(log, own.framed_state, options.seconds_for_values, outcome);
  if (is_state_mismatch(finding) && finding.fields.empty() && log.header().detail != Detail::hash &&
      language_of(log.header()) == Language::python)
    outcome.notes.emplace_back(
        "no field differs, so it may be the order of a dict's keys, or a type such as a tuple in place of a "
        "list");
  keep_run(folder / "run", options.failed_runs, outcome);
  look_for_damage(log, outcome);
  if (options.with_pictures) add_pictures_cheaply(options, own.can_load, outcome);
  return outcome;
}

}  // namespace

void take_reference_values(const Reply& reference, const Value& actual, Finding& finding) {
  if (finding.coverage && !finding.layout_changes.empty()) {
    compare_shared_fields(state_to_compare(reference), actual, finding);
  } else {
    compare_states(reference.state, actual, finding);
  }
  describe_mismatch(finding, !finding.stages.empty());
}

void add_pictures(const VerifyOptions& options, const Scene* scene, Outcome& outcome) {
  Finding finding = outcome.finding;
  if (outcome.recovered.is_confirmed) finding.fields = outcome.recovered.fields;
  const bool is_cut = scene != nullptr && scene->faithful().start;
  const Path log = is_cut ? scene->write({scene->faithful().start, scene->end() + steps_plotted_after})
                          : from_utf8(outcome.recording);
  const std::uint64_t first = is_cut ? scene->faithful().start->index : outcome.log->first_index;
  outcome.attachments.pictures = pictures_of_failure(log, first, finding, options.game, options.reference);
  outcome.attachments.plots = plots_of_failure(
      {{log}, {}, {}, {}, options.game, options.reference, options.read, outcome.recording}, finding);
}

Outcome verify(const Path& recording, const VerifyOptions& options, const OnProgress& on_progress,
               ReplayFacts* facts) {
  const auto began = std::chrono::steady_clock::now();
  Outcome outcome;
  try {
    outcome = replay_and_explain(recording, options, on_progress, facts);
  } catch (const Error& error) {
    outcome = failed_outcome(recording, error);
  }
  outcome.next = advice_after_replay("verify", outcome, options.game, options.reference);
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return outcome;
}

}  // namespace steplog::cli
