#include "cli/why/line_search.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/check/cause_lines.hpp"
#include "cli/check/conclusions.hpp"
#include "cli/check/script_lines.hpp"
#include "cli/game/command_line.hpp"
#include "cli/logs/log_summary.hpp"
#include "cli/report/builds.hpp"
#include "cli/system/interrupt.hpp"
#include "cli/why/answer.hpp"
#include "cli/why/failure_experiments.hpp"

namespace steplog::cli {
namespace {

// How far past the failure a change is played on.
constexpr std::uint64_t steps_played_on = 3600;
// What Valgrind is given if nothing points to memory.
constexpr double seconds_for_a_guess = 6;

CauseKind kind_for(Culprit culprit) {
  switch (culprit) {
    case Culprit::outside_value: return CauseKind::outside_state;
    case Culprit::write_between_steps: return CauseKind::changed_between_steps;
    case Culprit::unset_memory: return CauseKind::uninitialized_memory;
    case Culprit::invalid_memory: return CauseKind::invalid_memory;
    default: return CauseKind::build;
  }
}

void note_other_builds(const Header& players, const Header& own, Oracle& oracle) {
  const Json builds = builds_json(players, own);
  for (const Json& difference : builds.at("differences")) {
    const auto is = [&difference](const char* key) {
      return difference.at("key") == key && !difference.at("hint").get<std::string>().empty();
    };
    oracle.has_other_compiler |= is("compiler");
    oracle.has_other_library |= is("standard_library");
    oracle.has_other_fusing |= is("fused_multiply_add");
    oracle.has_other_math |= is("libm_fingerprint");
    oracle.has_other_optimization |= difference.at("key") == "optimized";
  }
}

void append(Traced more, Traced& traced) {
  for (BlamedLine& line : more.lines) add_line(traced.lines, std::move(line));
  traced.hints.insert(traced.hints.end(), more.hints.begin(), more.hints.end());
  if (traced.obstacle.empty()) traced.obstacle = std::move(more.obstacle);
}

class LineSearch {
 public:
  LineSearch(const Scene& scene, Examiner* examiner, const std::optional<Game>& reference, const Tell& tell,
             Outcome& outcome)
      : scene_(scene),
        examiner_(examiner),
        reference_(reference),
        tell_(tell),
        outcome_(outcome),
        check_(*outcome.check) {}

  bool run() {
    constexpr std::size_t most_causes = 3;
    if (tracing_obstacle().empty()) tell_("tracing " + step_run().subject());
    rank_causes(check_);
    const bool is_open = std::none_of(check_.causes.begin(), check_.causes.end(), [](const Cause& cause) {
      return !is_of(cause, CauseKind::unknown) && (cause.is_confirmed || !is_of(cause, CauseKind::files));
    });
    for (Cause& cause : std::span(check_.causes).first(std::min(check_.causes.size(), most_causes))) {
      const bool is_first = &cause == check_.causes.data();
      if (is_first || !cause.conditions.empty()) take_lines(lines_of(cause, is_first), cause, outcome_);
    }
    if (is_open) is_scripted(outcome_) ? keep_without_cause(script_lines(std::nullopt)) : search_for_cause();
    return has_searched_;
  }

 private:
  PinnedRunner& runner() {
    return examiner_ != nullptr ? examiner_->runner()
           : own_runner_        ? *own_runner_
                                : own_runner_.emplace(scene_.game());
  }

  // The pinned run of the recording's own steps, which goes on past the failure.
  StepRun step_run() {
    if (log_.empty()) log_ = scene_.write({scene_.faithful().start, scene_.end() + steps_played_on});
    StepRun run = runner().step_run(scene_.replay(log_).request(), {.probe = ",real_rand=1"});
    if (scene_.failure().step) run.first = scene_.first_suspect();
    run.end = run.first ? scene_.end() : scene_.first_suspect();
    run.is_far = !Scene::is_quick(scene_.first_of(scene_.faithful()), scene_.end());
    return run;
  }

  Oracle oracle() {
    const LogSummary summary = summarize_log(log_, {ceiling_snapshot_bytes});
    Oracle oracle{.fields = question_of(outcome_).failure.fields,
                  .last_end = summary.first_index + summary.finished_steps,
                  .is_whole_log = summary.end_index() < scene_.end() + steps_played_on,
                  .blames_build = has_cause(check_, CauseKind::build)};
    if (std::isfinite(TimeLimit::seconds_left())) oracle.seconds = TimeLimit::seconds_left() / 2;
    if (outcome_.actual) note_other_builds(outcome_.log->header, *outcome_.actual, oracle);
    return oracle;
  }

  Traced search(bool begins_early = false) {
    if (!scene_.failure().actual_hash)
      return {.obstacle = "the log has no hash of the failing step to search by"};
    if (!scene_.failure().step && scene_.first_suspect() != 0) return differs_once_loaded();
    StepRun run = step_run();
    run.begins_early = begins_early;
    Traced traced = search_steps(run, oracle());
    for (BlamedLine& line : traced.lines) {
      if (begins_early && line.when == BlamedLine::When::in_step) line.when = BlamedLine::When::between_steps;
    }
    return traced;
  }

  Traced valgrind(ValgrindTool tool, const std::vector<BlamedLine>& suspects) {
    if (!tracing_obstacle().empty()) return {.obstacle = std::string(tracing_obstacle())};
    const StepRun run = step_run();
    if (run.is_far && !oracle().seconds)
      return {
          .hints = {
              "Valgrind was not run, since it would have to replay so many steps; a --budget lets it try"}};
    tell_("running the steps under Valgrind");
    Oracle known = oracle();
    if (!known.seconds && check_.causes.empty()) known.seconds = seconds_for_a_guess;
    return ask_valgrind(tool, run, known, suspects);
  }

  Traced script_lines(std::optional<CauseKind> kind) {
    Request request = step_run().request;
    request.stop_before = scene_.end();
    return trace_script(runner(), request, {}, question_about(scene_, outcome_).failure, kind);
  }

  // The machine code of an interpreter is not traced.
  Traced lines_in_script(const Cause& cause) {
    if (is_of(cause, CauseKind::files) && cause.conditions.empty()) return file_lines();
    if (is_of(cause, CauseKind::changed_between_steps))
      return {.obstacle = "a script is traced only within a step"};
    if (cause.conditions.empty() || examiner_ == nullptr || examiner_->baseline() == nullptr)
      return script_lines(kind_of(cause));
    return trace_experiment(*examiner_, cause, outcome_);
  }

  Traced lines_of(Cause& cause, bool is_first) {
    if (is_scripted(outcome_)) return lines_in_script(cause);
    if (is_of(cause, CauseKind::thread_order))
      return is_first ? valgrind(ValgrindTool::helgrind, {}) : Traced();
    if (is_of(cause, CauseKind::build)) return build_lines();
    if (is_of(cause, CauseKind::changed_between_steps)) return change_lines(cause);
    if (is_of(cause, CauseKind::input_changed) || is_of(cause, CauseKind::outside_state)) return search();
    if (is_of(cause, CauseKind::files) && cause.conditions.empty()) return file_lines();
    if (examiner_ == nullptr || examiner_->baseline() == nullptr) return {};
    Traced traced = trace_experiment(*examiner_, cause, outcome_);
    // The search is a second try for a line, which is not worth another long replay.
    if (is_first && traced.lines.empty() && cause.finding.step == scene_.failure().step &&
        !step_run().is_far) {
      if (Traced searched = search(); searched.reproduces_log) traced.lines = std::move(searched.lines);
    }
    if (!is_first || !is_of(cause, CauseKind::uninitialized_memory)) return traced;
    // A trace knows the end of a vector, but not that of any other block.
    const bool is_named = std::any_of(traced.lines.begin(), traced.lines.end(),
                                      [](const BlamedLine& line) { return line.label == "declared at"; });
    if (traced.culprit != Culprit::invalid_memory && !is_named) take_memory_errors(traced);
    if (traced.culprit == Culprit::invalid_memory) rename_cause(CauseKind::invalid_memory, cause, outcome_);
    return traced;
  }

  // What Valgrind says of a bad read goes before what a trace can.
  void take_memory_errors(Traced& traced) {
    Traced seen = valgrind(ValgrindTool::memcheck, traced.lines);
    if (seen.culprit == Culprit::invalid_memory ||
        (seen.culprit == Culprit::unset_memory && traced.culprit == Culprit::unknown))
      std::swap(seen, traced);
    append(std::move(seen), traced);
  }

  Traced compare_with_reference() {
    StepRun theirs = step_run();
    theirs.game = {reference_->command, reference_->timeout_seconds, reference_->layout};
    theirs.game.layout.common_fields = scene_.failure().coverage.has_value();
    StepRun own = step_run();
    own.prepare = theirs.prepare = {};
    return compare_runs(own, {theirs, "the reference"});
  }

  // A hit of the search says more than a comparison of two builds can. But a hit that the rest of the log
  // does not bear out may be chance, so it leaves room for the comparison. The comparison is usually quicker,
  // and goes first. Where replays are long, the search goes first, since it needs one and the comparison two.
  Traced build_lines() {
    const bool is_far = step_run().is_far;
    Traced searched = is_far ? search() : Traced();
    Traced compared = searched.is_convincing ? Traced() : compare_with_reference();
    if (!compared.lines.empty() && compared.lines[0].is_confirmed) return compared;
    if (!is_far) searched = search();
    std::erase_if(searched.lines, [](const BlamedLine& line) { return !line.is_confirmed; });
    searched.hints.clear();
    if (!searched.is_convincing && searched.lines.size() > 1) searched.lines.resize(1);
    searched.obstacle.clear();
    append(std::move(compared), searched);
    return searched;
  }

  Traced change_lines(const Cause& cause) {
    StepRun run = step_run();
    run.first = cause.finding.step;
    run.end = *run.first + 1;
    Traced traced = cause.is_between_steps ? find_writes_between_steps(run, cause.finding.fields) : Traced();
    if (!traced.lines.empty()) return traced;
    traced = search(true);
    if (!traced.reproduces_log && tracing_obstacle().empty())
      return {.obstacle = "the replay does not make that change; the player's menus or window may have"};
    return traced;
  }

  Traced file_lines() {
    Pairs names;
    for (const std::string& name : question_of(outcome_).differing_files) {
      names[name];
      names[to_utf8(from_utf8(name).parent_path())];
    }
    Request request = step_run().request;
    request.stop_before = scene_.end();
    return {lines_that_use(
        runner(), request,
        [&names](const ProbedSite& site) { return name_among(names, site.function).has_value(); }, false)};
  }

  // A change between two steps can explain nearly anything, so it is tried only if nothing in the step is
  // convincing.
  Traced search_everywhere() {
    Traced traced = search();
    has_searched_ = traced.has_searched;
    const bool has_room = scene_.failure().step && !is_ruled_out(check_, CauseKind::changed_between_steps) &&
                          !step_run().is_far;
    if (has_searched_ && has_room && !traced.is_convincing) {
      Traced early = search(true);
      if (early.culprit == Culprit::write_between_steps && (early.is_convincing || !traced.reproduces_log))
        return early;
    }
    if (traced.culprit == Culprit::unknown && !traced.is_convincing) take_memory_errors(traced);
    return traced;
  }

  // Returns the cause `files`, if the function that sets the variable is one that has had such a file opened.
  Cause* files_behind(const Traced& traced) {
    for (Cause& cause : check_.causes) {
      const auto sets_it = [&traced](const SourceLine& frame) { return frame.function == traced.setter; };
      for (const BlamedLine& line : cause.lines) {
        if (is_of(cause, CauseKind::files) && std::any_of(line.stack.begin(), line.stack.end(), sets_it))
          return &cause;
      }
    }
    return nullptr;
  }

  void search_for_cause() {
    Traced traced = search_everywhere();
    if (has_searched_)
      check_.not_tried[std::string(cause_name(CauseKind::outside_state))] =
          "no value that was tried for a variable outside the state explains it";
    if (traced.culprit == Culprit::unknown) return keep_without_cause(std::move(traced));
    if (Cause* files = files_behind(traced)) {
      check_.not_tried[std::string(cause_name(CauseKind::outside_state))] = hidden_by(CauseKind::files);
      files->lines.resize(1);
      return take_lines(std::move(traced), *files, outcome_);
    }
    Cause cause;
    cause.finding.step = scene_.failure().step;
    cause.evidence = traced.summary;
    cause.proof = traced.proof;
    cause.reproduces_log = traced.reproduces_log;
    // Many variables may give one step's hash, and it takes the later steps to single one out.
    cause.is_confirmed =
        traced.culprit == Culprit::outside_value ? traced.is_convincing : traced.reproduces_log;
    tell_(fmt::format("found the cause {}", cause_name(kind_for(traced.culprit))));
    add_cause(kind_for(traced.culprit), std::move(cause), scene_.game(), outcome_);
    take_lines(std::move(traced), check_.causes.back(), outcome_);
  }

  void keep_without_cause(Traced traced) {
    Cause none;
    none.finding.step = scene_.failure().step;
    none.debug = fmt::format("{} --step {}", command_line("debug", scene_.game(), outcome_.recording),
                             scene_.first_suspect());
    if (!best_lines(check_).empty()) traced.obstacle.clear();
    take_lines(std::move(traced), none, outcome_);
    check_.lines = std::move(none.lines);
  }

  const Scene& scene_;
  Examiner* examiner_;
  const std::optional<Game>& reference_;
  const Tell& tell_;
  Outcome& outcome_;
  CheckFacts& check_;
  std::optional<PinnedRunner> own_runner_;
  Path log_;
  bool has_searched_ = false;
};

}  // namespace

bool find_lines(const Scene& scene, Examiner* examiner, const std::optional<Game>& reference,
                const Tell& tell, Outcome& outcome) {
  return LineSearch(scene, examiner, reference, tell, outcome).run();
}

void blame_crash(const Game& game, Outcome& outcome) {
  BlamedLine line{"crashes at", game_lines(outcome.death->stack), "is where the game crashes", true};
  if (line.stack.empty()) return;
  set_debug_command(command_line("debug", game, outcome.recording), line);
  if (!outcome.check) outcome.check.emplace();
  add_line(outcome.check->lines, std::move(line));
}

}  // namespace steplog::cli
