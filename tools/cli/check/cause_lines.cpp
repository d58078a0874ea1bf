#include "cli/check/cause_lines.hpp"

#include <algorithm>

#include "cli/check/conclusions.hpp"
#include "cli/check/script_lines.hpp"
#include "cli/game/scene.hpp"
#include "cli/system/shell_words.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

// Whether the experiment with these conditions has varied what a site uses.
bool has_varied(const Conditions& conditions, const ProbedSite& site) {
  const auto varied = [&conditions](const char* variable) {
    const auto found = conditions.environment.find(variable);
    return found != conditions.environment.end() ? found->second : std::nullopt;
  };
  if (site.kind == "file") return varied("STEPLOG_PROBE_FILE") == site.function;
  if (site.kind == "folder") return conditions.probe.find("order=") != std::string::npos;
  return site.kind == "variable" && (conditions.environment.contains(site.function) ||
                                     varied("STEPLOG_PROBE_VARIABLE") == site.function);
}

Traced trace_steps(PinnedRunner& runner, const Request& request, const Conditions& conditions,
                   const Cause& cause, std::uint64_t first_index) {
  const auto step_run = [&](const Conditions& under) {
    StepRun run = runner.step_run(request, under);
    run.first = cause.finding.step;
    run.end = run.first ? *run.first + 1 : first_index;
    run.is_far = !Scene::is_quick(std::min(run.request.start_from.value_or(first_index), run.end), run.end);
    return run;
  };
  if (is_of(cause, CauseKind::thread_order))
    return ask_valgrind(ValgrindTool::helgrind, step_run({}), {cause.finding.fields}, {});
  if (cause.finding.verdict == Verdict::timed_out) return {.obstacle = "the step hangs"};
  if (is_of(cause, CauseKind::float_mode)) return find_float_mode_changes(step_run({}));
  if (cause.restored_at > cause.finding.step || (!cause.finding.step && first_index != 0))
    return differs_once_loaded();
  if (is_of(cause, CauseKind::draw_changes_state) && !cause.finding.actual_hash)
    return find_writes_between_steps(step_run(conditions), cause.finding.fields);
  return compare_runs(
      step_run({.plain = conditions.plain}),
      {step_run(conditions), conditions.plain || conditions.name.empty() ? "a second run" : "the varied run",
       is_of(cause, CauseKind::address_order)});
}

}  // namespace

std::vector<BlamedLine> lines_that_use(PinnedRunner& runner, Request request,
                                       const std::function<bool(const ProbedSite&)>& is_wanted,
                                       bool is_confirmed) {
  request.keep_going = true;
  std::vector<BlamedLine> lines;
  for (const ProbedSite& site : runner.run(request, {.probe = ",uses=1"}).sites) {
    if (!is_wanted(site) || lines.size() == 2) continue;
    const std::string evidence =
        site.kind == "variable"
            ? "reads the variable " + site.function
            : cat(site.kind == "folder" ? "lists " : "opens or looks for ", shown_path(site.function));
    add_line(lines, {"taken at", game_lines(site), evidence, is_confirmed, BlamedLine::When::earlier});
  }
  return lines;
}

Traced trace_experiment(Examiner& examiner, const Cause& cause, const Outcome& outcome) {
  const bool is_unknown = is_of(cause, CauseKind::unknown);
  if (cause.conditions.empty() && !is_unknown && !is_of(cause, CauseKind::float_mode)) return {};
  PinnedRunner& runner = examiner.runner();
  const Baseline& baseline = *examiner.baseline();
  const Conditions conditions =
      cause.conditions.empty()
          ? Conditions{.plain = is_unknown}
          : conditions_named(cause.conditions, outcome.log->header, runner.folder().path());
  Request request = baseline.request();
  request.start_from = cause.from;
  request.stop_before = std::max(position_of(cause.finding), baseline.summary().first_index);

  std::vector<BlamedLine> lines;
  for (const CallSite& site : std::span(cause.sites).first(std::min<std::size_t>(cause.sites.size(), 2)))
    add_line(lines,
             {"taken at", site.stack, "calls " + site.call, cause.is_confirmed, BlamedLine::When::earlier});
  if (is_of(cause, CauseKind::files) || is_of(cause, CauseKind::environment))
    lines = lines_that_use(
        runner, request, [&](const ProbedSite& site) { return has_varied(conditions, site); },
        cause.is_confirmed);
  Traced traced = is_scripted(baseline.summary().header)
                      ? trace_script(runner, request, conditions, cause.finding, kind_of(cause))
                      : trace_steps(runner, request, conditions, cause, baseline.summary().first_index);
  // The function that takes a value from outside mostly stores it a line later, which says little more.
  std::stable_partition(traced.lines.begin(), traced.lines.end(), [&lines](const BlamedLine& line) {
    return lines.empty() || line.when != BlamedLine::When::earlier ||
           line.stack[0].function != lines[0].stack[0].function;
  });
  for (BlamedLine& line : traced.lines) {
    line.is_confirmed = line.is_confirmed && cause.is_confirmed && !is_unknown;
    add_line(lines, std::move(line));
  }
  traced.lines = std::move(lines);
  return traced;
}

void set_debug_command(const std::string& debug, BlamedLine& line) {
  if (line.when == BlamedLine::When::never) return;
  const std::string place = cat(from_utf8(line.stack[0].file).filename().string(), ':', line.stack[0].line);
  const bool needs_early =
      line.when == BlamedLine::When::between_steps && debug.find(" --early") == std::string::npos;
  line.debug = fmt::format("{}{} --line {}{}", debug, needs_early ? " --early" : "", shell_word(place),
                           line.when == BlamedLine::When::earlier ? " --from-start" : "");
}

void take_lines(Traced traced, Cause& cause, Outcome& outcome) {
  for (BlamedLine& line : traced.lines) {
    if (!cause.finding.step && line.when != BlamedLine::When::never) line.when = BlamedLine::When::earlier;
    if (!is_scripted(outcome)) set_debug_command(cause.debug, line);
    add_line(cause.lines, std::move(line));
  }
  for (std::string& hint : traced.hints) outcome.check->hints.push_back(std::move(hint));
  const std::string note = "no line was found, because " + traced.obstacle;
  if (cause.lines.empty() && !traced.obstacle.empty() &&
      std::find(outcome.notes.begin(), outcome.notes.end(), note) == outcome.notes.end())
    outcome.notes.push_back(note);
  if (traced.culprit == Culprit::unset_memory && is_of(cause, CauseKind::address_order))
    rename_cause(CauseKind::uninitialized_memory, cause, outcome);
}

}  // namespace steplog::cli
