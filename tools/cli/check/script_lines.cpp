#include "cli/check/script_lines.hpp"

#include <algorithm>

#include "protocol/exchange.hpp"

namespace steplog::cli {
namespace {

// docs/protocol.md lists the kinds.
struct ScriptEvent {
  std::string kind;
  std::string subject;
  std::vector<SourceLine> stack;
};

// Returns nothing if the game did not get to the end of that step.
std::optional<std::vector<ScriptEvent>> events_of(PinnedRunner& runner, const Request& request,
                                                  Conditions conditions, const Finding& failure) {
  constexpr std::size_t max_fields = 8;
  const TempFolder folder;
  std::string asked = cat(to_utf8(folder / "events"), '\n', failure.step ? cat(*failure.step) : "");
  for (const Difference& field : std::span(failure.fields).first(std::min(failure.fields.size(), max_fields)))
    asked += fmt::format("\n{}", fmt::join(field.path.parts(), "\t"));
  conditions.environment[script_trace_variable] = asked;
  conditions.plain = false;
  runner.run(request, conditions);
  if (!std::filesystem::exists(folder / "events")) return std::nullopt;
  std::vector<ScriptEvent> events;
  for (const std::vector<std::string>& parts : read_rows(folder / "events")) {
    std::vector<SourceLine> stack =
        script_frames(std::span(parts).subspan(std::min<std::size_t>(parts.size(), 2)));
    if (!stack.empty()) events.push_back({parts[0], parts[1], std::move(stack)});
  }
  return events;
}

std::optional<BlamedLine> source_of(CauseKind cause, const ScriptEvent& event) {
  using enum CauseKind;
  if (event.kind == "generator" && (cause == entropy || cause == wall_clock || cause == unsaved_state))
    return {{"drawn at", event.stack, cat("calls ", event.subject, ", whose generator is not in the state")}};
  if ((event.kind == "text order" && cause == hash_order) ||
      (event.kind == "number order" && cause == unsaved_state) ||
      (event.kind == "object order" && (cause == address_order || cause == unknown)))
    return {{"walked at", event.stack, "depends on the order of " + event.subject}};
  return std::nullopt;
}

// Whether a source of the cause has run before this write, in the same function.
bool follows_source(const std::vector<ScriptEvent>& events, std::size_t write, CauseKind cause) {
  return std::any_of(
      events.begin(), events.begin() + static_cast<std::ptrdiff_t>(write), [&](const ScriptEvent& event) {
        return event.stack[0].function == events[write].stack[0].function && source_of(cause, event);
      });
}

// Chooses one of the last writes to each field, or returns the end if there is none. It prefers one that
// follows a source of the cause, and then the line that has made the most. Of those that follow a source it
// takes the latest, since a faulty loop may happen to leave a field as an earlier, harmless one has set it.
// Of the others it takes the earliest, since the rest may only be its effects.
std::size_t best_write(const std::vector<ScriptEvent>& events, std::optional<CauseKind> cause) {
  std::map<std::string, std::size_t> last;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (events[i].kind == "write") last[events[i].subject] = i;
  }
  const auto merit = [&](const auto& write) {
    const std::size_t at = write.second;
    const auto is_same_line = [&](const auto& other) {
      return events[other.second].stack[0] == events[at].stack[0];
    };
    const bool has_source = cause && follows_source(events, at, *cause);
    return std::tuple(has_source, std::count_if(last.begin(), last.end(), is_same_line),
                      has_source ? at : events.size() - at);
  };
  const auto best = std::max_element(last.begin(), last.end(),
                                     [&](const auto& a, const auto& b) { return merit(a) < merit(b); });
  return best != last.end() ? best->second : events.size();
}

}  // namespace

Traced trace_script(PinnedRunner& runner, Request request, const Conditions& conditions,
                    const Finding& failure, std::optional<CauseKind> cause) {
  request.keep_going = true;
  if (failure.fields.empty() && failure.verdict != Verdict::diverged &&
      failure.verdict != Verdict::start_differs)
    return {.obstacle = "the step does not come to its end"};
  std::optional<std::vector<ScriptEvent>> seen = events_of(runner, request, conditions, failure);
  if (!seen) return {.obstacle = "the game failed or took too long while its lines were traced"};
  std::vector<ScriptEvent>& events = *seen;
  if (best_write(events, cause) == events.size() && failure.step && !conditions.name.empty()) {
    std::vector<ScriptEvent> pinned = events_of(runner, request, {}, failure).value_or(events);
    if (best_write(pinned, cause) != pinned.size()) events = std::move(pinned);
  }
  Traced traced;
  const std::size_t write = best_write(events, cause);
  constexpr std::size_t max_sources = 2;
  for (std::size_t i = write; cause && i-- > 0 && traced.lines.size() < max_sources;) {
    std::optional<BlamedLine> line = source_of(*cause, events[i]);
    if (!line) continue;
    add_line(traced.lines, std::move(*line));
    // One in the function that writes is far likelier than any before it.
    if (write != events.size() && events[i].stack[0].function == events[write].stack[0].function) break;
  }
  if (write != events.size()) {
    add_line(traced.lines,
             {"written at", events[write].stack,
              fmt::format("is the last line of step {} to change {}", *failure.step, events[write].subject)});
  }
  for (BlamedLine& line : traced.lines) line.when = BlamedLine::When::never;
  if (traced.lines.empty())
    traced.obstacle =
        failure.step ? fmt::format("no line of the script changes those fields in step {}", *failure.step)
                     : "the fields of a script are watched only in a step, and not in its set-up";
  return traced;
}

}  // namespace steplog::cli
