#include "cli/lines/involved.hpp"

namespace steplog::cli {

Involved::Involved(const TracedStep& step, std::span<const Difference> fields,
                   const std::vector<BlamedLine>& suspects) {
  const Trace& trace = step.trace();
  const std::optional<StatePlaces>& state = step.observed().state;
  slice_ = trace.slice(step.observed().writes_to(fields));
  std::set<std::uint64_t> addresses;
  if (state) {
    for (const StatePlaces::Number* number : state->numbers_within(fields))
      addresses.insert(number->region.address);
  }
  addresses.erase(0);
  for (EventId id = 1; id < trace.end(); ++id) {
    const bool is_involved = trace.events[id].role == Role::game &&
                             (has_event(id) || addresses.contains(trace.events[id].address));
    const SourceLine* line = is_involved ? trace.line_of(id) : nullptr;
    if (line != nullptr && has_event(id)) lines_.emplace(line->file, line->line);
    if (line != nullptr) functions_.insert(line->function);
  }
  for (const BlamedLine& suspect : suspects) lines_.emplace(suspect.stack[0].file, suspect.stack[0].line);
}

}  // namespace steplog::cli
