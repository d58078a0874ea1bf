#include "cli/lines/tracing.hpp"

#include <algorithm>
#include <set>

#include "cli/lines/explained_hits.hpp"
#include "cli/lines/one_build.hpp"
#include "cli/lines/open_results.hpp"
#include "cli/lines/two_builds.hpp"
#include "cli/lines/valgrind_errors.hpp"
#include "cli/trace/recorder.hpp"

namespace steplog::cli {
namespace {

constexpr double usual_valgrind_seconds = 20;

Traced guarded(const std::function<Traced()>& work) {
  const auto lock = DebugInfo::lock();
  try {
    return work();
  } catch (const TraceProblem& problem) {
    return {.obstacle = problem.what()};
  } catch (const std::bad_alloc&) {
    return {.obstacle = "there is not enough memory for a trace"};
  }
}

void require_lines(const TracedStep& step) {
  const Trace& trace = step.trace();
  std::vector<bool> is_seen(trace.code().size());
  for (EventId id = 1; id < trace.end(); ++id) {
    const std::uint32_t instruction = trace.events[id].instruction;
    if (!is_seen[instruction] && trace.line_of(id) != nullptr) return;
    is_seen[instruction] = true;
  }
  throw TraceProblem("the game has no debug information; build it with -g, at any level of optimization");
}

void require_whole(const TracedStep& step) {
  if (step.trace().is_whole) return;
  throw TraceProblem(fmt::format("{} runs more than {} million instructions, which is too many to compare",
                                 step.run().subject(), max_whole_events / 1'000'000));
}

// Two builds may lie under one name, so it goes by what the files hold.
bool are_one_build(const Trace& a, const Trace& b) {
  const auto files_of = [](const Trace& trace) {
    std::set<std::string> files;
    for (std::uint32_t number = 0; number < trace.code().size(); ++number)
      files.insert(trace.map().locate(trace.code()[number].address).module);
    std::erase_if(files, is_system_module);
    std::set<std::string> ids;
    for (const std::string& file : files) ids.insert(DebugInfo::of(file).identity());
    return ids;
  };
  const std::set<std::string> first = files_of(a);
  const std::set<std::string> second = files_of(b);
  return std::includes(first.begin(), first.end(), second.begin(), second.end()) ||
         std::includes(second.begin(), second.end(), first.begin(), first.end());
}

// Returns a number within the fields that has changed since the step before ended, or null.
const StatePlaces::Number* first_changed_before_step(TracedStep& step,
                                                     const std::vector<Difference>& fields) {
  if (!step.state_before()) return nullptr;
  for (const StatePlaces::Number* number : step.state_before()->numbers_within(fields)) {
    const std::optional<std::uint64_t> now =
        step.beginning().thread().number_at(number->region.address, number->region.size);
    if (now && *now != number->field.bits()) return number;
  }
  return nullptr;
}

}  // namespace

std::string_view tracing_obstacle() { return ""; }

Traced compare_runs(const StepRun& own, const OtherRun& other) {
  return guarded([&] {
    TracedStep first(own);
    require_lines(first);
    require_whole(first);
    TracedStep second(other.run);
    require_whole(second);
    const StepResult& a = first.observed().result;
    const StepResult& b = second.observed().result;
    if (a.fate == b.fate && a.hash == b.hash)
      throw TraceProblem(
          fmt::format("{} comes out the same in both runs when they are traced", own.subject()));
    Traced traced = are_one_build(first.trace(), second.trace())
                        ? compare_one_build(first, second, other)
                        : compare_two_builds(first, second.observed(), other.name);
    if (traced.lines.empty())
      traced.obstacle = fmt::format(
          "the fields that differ were not written in {} by the thread that runs it", own.subject());
    return traced;
  });
}

Traced search_steps(const StepRun& run, const Oracle& oracle) {
  bool fails_alike = false;
  const auto search = [&](const StepRun& started) {
    TracedStep step(started);
    fails_alike = step.has_matched_so_far() && !step.observed().result.matches_log;
    if (!fails_alike)
      throw TraceProblem(
          fmt::format("the replay does not first fail at {} when it is traced", run.subject()));
    require_lines(step);
    return search_and_explain(step, oracle);
  };
  Traced traced = guarded([&] { return search(run); });
  if (fails_alike || !run.prepare) return traced;
  StepRun plain = run;
  plain.prepare = {};
  return guarded([&] { return search(plain); });
}

// A watchpoint sees a write however long the game draws between its steps.
Traced find_writes_between_steps(const StepRun& run, const std::vector<Difference>& fields) {
  return guarded([&] {
    StepRun watched = run;
    watched.is_far = false;
    TracedStep step(watched);
    require_lines(step);
    const StatePlaces::Number* number = first_changed_before_step(step, fields);
    const std::optional<LastWrite> write =
        number != nullptr ? step.last_write_to(number->region) : std::nullopt;
    Traced traced;
    if (write) {
      const std::string evidence = fmt::format("changes {} before step {} begins",
                                               step.state_before()->path_of(*number).shown(), *run.first);
      add_line(traced.lines,
               {"written at", game_lines(write->stack), evidence, true, BlamedLine::When::between_steps});
    }
    if (traced.lines.empty()) traced.obstacle = "no write to those fields could be watched between the steps";
    return traced;
  });
}

Traced find_float_mode_changes(const StepRun& run) {
  return guarded([&] {
    const TracedStep step(run);
    require_lines(step);
    const Trace& trace = step.trace();
    Traced traced;
    for (EventId id = trace.end() - 1; id != 0 && traced.lines.empty(); --id) {
      if (trace.events[id].role == Role::game && trace.instruction_of(id).name == "ldmxcsr")
        add_line(traced.lines, {"changed at", trace.lines_of(id), "sets the floating-point mode", true});
    }
    if (traced.lines.empty())
      traced.obstacle = fmt::format("{} does not set the floating-point mode in a replay", run.subject());
    return traced;
  });
}

Traced ask_valgrind(ValgrindTool tool, const StepRun& run, const Oracle& oracle,
                    const std::vector<BlamedLine>& suspects) {
  const bool is_for_races = tool == ValgrindTool::helgrind;
  std::vector<ValgrindError> errors;
  std::string obstacle;
  try {
    errors = run_valgrind(tool, run, oracle.seconds.value_or(usual_valgrind_seconds));
  } catch (const TraceProblem& problem) {
    obstacle = problem.what();
  }
  Traced traced = errors.empty() && !is_for_races ? Traced() : guarded([&] {
    // A game with a race may fail at an earlier step this time.
    StepRun whole = run;
    whole.request.keep_going = true;
    TracedStep step(whole);
    require_lines(step);
    const Involved involved(step, oracle.fields, suspects);
    Traced found = errors_that_bear(errors, involved, run.subject());
    if (found.lines.empty() && is_for_races) found.lines = contacts_with_threads(step, involved);
    if (found.lines.empty() && is_for_races)
      found.obstacle = "threads are involved, and no race was seen that bears on the fields";
    return found;
  });
  if (!obstacle.empty())
    traced.hints.push_back(fmt::format("Valgrind has not looked for {}, because {}",
                                       is_for_races ? "races" : "bad reads", obstacle));
  return traced;
}

}  // namespace steplog::cli
