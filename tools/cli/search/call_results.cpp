#include "cli/search/call_results.hpp"

#include <set>

#include "cli/search/inlined_calls.hpp"
#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

Tweak returning(const Frame& call, const std::array<std::uint64_t, 2>& results) {
  return {call.last + 1, [results](Machine& machine, const Tracee& /*thread*/) {
            machine.write(location::rax, results.data(), sizeof results[0]);
            machine.write(location::vectors, &results[1], sizeof results[1]);
          }};
}

// Tells in one subtraction whether a call has any event of some kind.
class EventCounts {
 public:
  EventCounts(const Trace& trace, const std::function<bool(EventId)>& counts)
      : before_(trace.events.size() + 1) {
    for (EventId id = 1; id < trace.end(); ++id) before_[id + 1] = before_[id] + (counts(id) ? 1 : 0);
  }
  [[nodiscard]] bool has_any(const Frame& call) const {
    return call.first != 0 && call.last >= call.first && before_[call.last + 1] != before_[call.first];
  }

 private:
  std::vector<std::uint32_t> before_;
};

// Returns the calls that lead to two others from the innermost call that holds both.
std::pair<const Frame*, const Frame*> where_they_part(const Trace& trace, const Frame* a, const Frame* b) {
  while (a->parent != b->parent) {
    const Frame*& deeper = a->depth >= b->depth ? a : b;
    deeper = &trace.frames[deeper->parent];
  }
  return {a, b};
}

// Whether a call has read what an earlier one wrote to memory. Otherwise their order makes no difference.
bool builds_on(const Trace& trace, const Frame& later, const Frame& earlier) {
  for (EventId id = later.first; id <= later.last; ++id) {
    for (const Input& input : trace.inputs_of(id)) {
      if (input.is_memory && input.source >= earlier.first && input.source <= earlier.last) return true;
    }
  }
  return false;
}

// A statement may go over a few lines.
bool are_in_one_statement(const Trace& trace, const Frame& a, const Frame& b) {
  constexpr std::uint64_t most_lines = 3;
  const SourceLine* first =
      a.first != 0 && b.first != 0 && a.call != b.call ? trace.line_of(a.first - 1) : nullptr;
  const SourceLine* second = first != nullptr ? trace.line_of(b.first - 1) : nullptr;
  return second != nullptr && first->file == second->file && second->line <= first->line &&
         first->line - second->line <= most_lines;
}

}  // namespace

std::optional<Hit> search_call_orders(Trials& trials, const std::vector<Lanes>& slice) {
  const Trace& trace = trials.trace();
  const EventCounts in_slice(trace, [&slice](EventId id) { return slice[id] != 0; });
  std::map<std::uint64_t, std::vector<const Frame*>> calls;
  for (const Frame& call : trace.frames) {
    if (call.first != 0 && call.last >= call.first && call.last + 1 < trace.end())
      calls[call.function].push_back(&call);
  }
  // For each statement, the event of its first call, and the tweaks for all of its runs.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Hit> statements;
  for (const auto& [function, all] : calls) {
    for (std::size_t first = 0, end = 1; first + 1 < all.size(); first = end++) {
      // A call that comes again belongs to the next run of the statement.
      for (std::set<std::uint64_t> seen; end < all.size() && all[end - 1]->last < all[end]->first; ++end) {
        const auto [a, b] = where_they_part(trace, all[end - 1], all[end]);
        seen.insert(a->call);
        if (seen.contains(b->call) || !are_in_one_statement(trace, *a, *b) ||
            !builds_on(trace, *all[end], *all[end - 1]))
          break;
      }
      if (end - first < 2) continue;
      const Frame& call = *where_they_part(trace, all[first], all[first + 1]).first;
      Hit& hit = statements[{call.call, function}];
      if (hit.event == 0 && (in_slice.has_any(*all[first]) || in_slice.has_any(*all[end - 1])))
        hit.event = call.first - 1;
      for (std::size_t i = first; i < end; ++i)
        hit.alteration.push_back(returning(*all[i], all[first + end - 1 - i]->results));
    }
  }
  trials.allow(200, 0.2);
  for (auto& statement : statements) {
    if (statement.second.event != 0 && trials.may_go_on() &&
        trials.run(statement.second.alteration).matches_log)
      return std::move(statement.second);
  }
  return search_inlined_call_orders(trials, slice);
}

std::optional<Hit> search_math_results(Trials& trials, const std::vector<Lanes>& slice) {
  const Trace& trace = trials.trace();
  const auto is_in_libm = [&trace](std::uint64_t address) {
    return is_libm(trace.map().locate(address).module);
  };
  const EventCounts in_slice(trace, [&slice](EventId id) { return slice[id] != 0; });
  trials.allow(400, 0.2);
  for (const Frame& call : trace.frames) {
    if (!in_slice.has_any(call) || call.last + 1 == trace.end() || is_in_libm(call.call) ||
        !is_in_libm(trace.instruction_of(call.last).address))
      continue;
    for (const std::uint64_t result : {call.results[1] + 1, call.results[1] - 1}) {
      const Alteration alteration{returning(call, {call.results[0], result})};
      if (trials.may_go_on() && trials.run(alteration).matches_log)
        return Hit{alteration, {}, call.first - 1};
    }
  }
  return std::nullopt;
}

}  // namespace steplog::cli
