#include "cli/search/inlined_calls.hpp"

#include <algorithm>

#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

/// The events of each copy of one instruction, with the copies in the order in which they first ran.
using Copies = std::vector<std::vector<EventId>>;

bool writes_register(const Instruction& instruction) {
  return !instruction.operands.empty() && instruction.operands[0].writes &&
         !instruction.operands[0].is_memory && instruction.operands[0].place < location::x87;
}

// Two instructions count as copies if they have the same operation, the same constant, and the same stack of
// inlined lines.
std::vector<Copies> inlined_copies_in(const Trace& trace) {
  std::map<std::uint32_t, std::vector<EventId>> runs;
  for (EventId id = 1; id + 1 < trace.end(); ++id) {
    if (trace.events[id].role == Role::game && writes_register(trace.instruction_of(id)))
      runs[trace.events[id].instruction].push_back(id);
  }
  std::map<std::string, Copies> by_origin;
  for (auto& [number, events] : runs) {
    const CodeAddress place = trace.place_of(events[0]);
    if (is_system_module(place.module)) continue;
    const std::vector<SourceLine> lines = source_lines(place);
    if (lines.size() < 2) continue;
    std::string origin = cat(trace.code()[number].name, ' ', trace.code()[number].constant.value_or(0));
    for (const SourceLine& line : lines) origin += cat(' ', line.file, ':', line.line);
    by_origin[origin].push_back(std::move(events));
  }
  std::vector<Copies> all;
  for (auto& [origin, copies] : by_origin) {
    const auto runs_as_often = [count = copies[0].size()](const auto& copy) { return copy.size() == count; };
    if (copies.size() < 2 || !std::all_of(copies.begin(), copies.end(), runs_as_often)) continue;
    std::sort(copies.begin(), copies.end());
    all.push_back(std::move(copies));
  }
  return all;
}

// Returns those lines of the first instruction that lie within an inlined call which does not hold the
// second. The next line out is the statement that makes both calls. It returns none if the two are in the
// same call.
std::vector<SourceLine> lines_within_own_call(const CodeAddress& first, const CodeAddress& second) {
  DebugInfo& file = DebugInfo::of(first.module);
  const std::vector<Dwarf_Die> own = file.scopes_at(first.offset);
  const std::vector<Dwarf_Die> other = file.scopes_at(second.offset);
  const auto is_same = [](const Dwarf_Die& a, const Dwarf_Die& b) { return a.addr == b.addr; };
  const auto is_call = [](Dwarf_Die scope) { return dwarf_tag(&scope) == DW_TAG_inlined_subroutine; };
  const auto apart = std::mismatch(own.begin(), own.end(), other.begin(), other.end(), is_same).first;
  const std::vector<SourceLine>& lines = file.lines_at(first.offset);
  return {lines.begin(), lines.begin() + std::count_if(apart, own.end(), is_call)};
}

// A trace has only four bytes of each result, so one run reads the results whole.
Alteration swapping_results(Trials& trials, const Copies& copies) {
  const auto results = std::make_shared<std::map<EventId, std::uint64_t>>();
  Alteration reads;
  Alteration writes;
  for (std::size_t copy = 0; copy < copies.size(); ++copy) {
    for (std::size_t run = 0; run < copies[copy].size(); ++run) {
      const EventId own = copies[copy][run];
      const EventId other = copies[copies.size() - 1 - copy][run];
      const std::uint64_t place = trials.trace().instruction_of(own).operands[0].place;
      reads.push_back({own + 1, [=](Machine& machine, const Tracee& /*thread*/) {
                         machine.read(place, &(*results)[own], sizeof(std::uint64_t));
                       }});
      writes.push_back({own + 1, [=](Machine& machine, const Tracee& /*thread*/) {
                          machine.write(place, &(*results)[other], sizeof(std::uint64_t));
                        }});
    }
  }
  trials.run(in_order(std::move(reads)));
  return in_order(std::move(writes));
}

}  // namespace

std::optional<Hit> search_inlined_call_orders(Trials& trials, const std::vector<Lanes>& slice) {
  const Trace& trace = trials.trace();
  const auto has_part_in_slice = [&slice](const std::vector<EventId>& copy) {
    return std::any_of(copy.begin(), copy.end(), [&slice](EventId id) { return slice[id] != 0; });
  };
  std::vector<Copies> all = inlined_copies_in(trace);
  // What a statement computes last is the likeliest to be its result, and not a part of a generator's state.
  std::sort(all.begin(), all.end(),
            [](const Copies& a, const Copies& b) { return a[0].back() > b[0].back(); });
  trials.allow(400, 0.2);
  for (const Copies& copies : all) {
    if (std::none_of(copies.begin(), copies.end(), has_part_in_slice)) continue;
    const std::vector<SourceLine> inner =
        lines_within_own_call(trace.place_of(copies[0][0]), trace.place_of(copies[1][0]));
    if (inner.empty() || !trials.may_go_on()) continue;
    Alteration alteration = swapping_results(trials, copies);
    if (trials.run(alteration).matches_log)
      return Hit{.alteration = std::move(alteration),
                 .event = copies[0][0],
                 .inner_lines = game_lines(inner).size()};
  }
  return std::nullopt;
}

}  // namespace steplog::cli
