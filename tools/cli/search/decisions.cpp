#include "cli/search/decisions.hpp"

#include <algorithm>
#include <bit>

#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

using DecisionKind = DecisionHit::Kind;

// It changes as few flags as it can, since the next instruction may test them too.
void turn_flags(Machine& machine, unsigned condition) {
  const std::uint64_t flags = machine.cpu().flags;
  for (const std::uint64_t change : {flag::zero, flag::carry, flag::sign, flag::overflow, flag::parity,
                                     flag::zero | flag::carry, flag::zero | flag::sign}) {
    const std::uint64_t turned = flags ^ change;
    if (condition_holds(condition, turned) == condition_holds(condition, flags)) continue;
    machine.write(location::flags, &turned, sizeof turned);
    return;
  }
}

Alteration turning_once(const Trace& trace, EventId id) {
  const unsigned condition = *trace.instruction_of(id).condition;
  return {{id, [condition](Machine& machine, const Tracee& /*thread*/) { turn_flags(machine, condition); }}};
}

// Returns nothing if the instruction has no such form.
std::optional<Alteration> patching(const Trace& trace, EventId id, DecisionKind kind) {
  const Instruction& instruction = trace.instruction_of(id);
  const unsigned condition = *instruction.condition;
  const bool is_unsigned_order = condition / 2 == 1 || condition / 2 == 3;
  const bool is_signed_order = condition >= 12;
  if (kind == DecisionKind::at_equality && !is_unsigned_order && !is_signed_order) return std::nullopt;
  if (kind == DecisionKind::fixed && instruction.action != Action::jump_if) return std::nullopt;
  const bool was_taken = trace.condition_of(id)->value != 0;
  return Alteration{{0, [=](Machine& /*machine*/, const Tracee& thread) {
                       const std::uint64_t opcode = instruction.address + instruction.condition_offset;
                       const unsigned change = kind == DecisionKind::negated ? 1 : is_signed_order ? 2 : 4;
                       if (kind != DecisionKind::fixed)
                         return thread.overwrite(opcode, thread.number_at(opcode, 1).value_or(0) ^ change, 1);
                       // A jump by 0 is never taken, and `jmp` has a short form and a long one.
                       if (was_taken) return thread.overwrite(opcode + 1, 0, instruction.constant_size);
                       instruction.constant_size == 1 ? thread.overwrite(opcode, 0xeb, 1)
                                                      : thread.overwrite(opcode - 1, 0xe990, 2);
                     }}};
}

/// All the runs of one instruction that has a condition.
struct Site {
  std::vector<EventId> events;
  std::array<std::size_t, 2> outcomes{};
  /// Whether it is in the game's own source, and not in a library's header.
  bool is_own = false;
};

std::vector<Site> sites_in(const Trace& trace) {
  std::map<std::uint32_t, Site> by_instruction;
  for (EventId id = 1; id < trace.end(); ++id) {
    const Input* condition = trace.events[id].role == Role::game ? trace.condition_of(id) : nullptr;
    if (condition == nullptr) continue;
    Site& site = by_instruction[trace.events[id].instruction];
    site.events.push_back(id);
    ++site.outcomes[condition->value];
  }
  std::vector<Site> sites;
  for (auto& [number, site] : by_instruction) {
    const CodeAddress address = trace.map().locate(trace.code()[number].address);
    const std::vector<SourceLine> lines =
        is_system_module(address.module) ? std::vector<SourceLine>() : source_lines(address);
    if (lines.empty() || lines[0].line == 0 || trace.line_of(site.events[0]) == nullptr) continue;
    site.is_own = !game_lines(std::vector{lines[0]}).empty();
    sites.push_back(std::move(site));
  }
  return sites;
}

// Decisions of like rarity go together, in the order of time, because going back in time means starting over.
std::vector<EventId> by_rarity(const Trace& trace, const std::vector<Site>& sites) {
  std::vector<std::pair<std::size_t, EventId>> ranked;
  for (const Site& site : sites) {
    for (const EventId id : site.events) {
      const std::size_t alike = site.outcomes[trace.condition_of(id)->value];
      ranked.emplace_back(std::bit_width(alike) + (site.is_own ? 0 : 3), id);
    }
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<EventId> events;
  events.reserve(ranked.size());
  for (const auto& each : ranked) events.push_back(each.second);
  return events;
}

class DecisionSearch {
 public:
  explicit DecisionSearch(Trials& trials)
      : trials_(trials), trace_(trials.trace()), sites_(sites_in(trace_)) {}

  std::vector<DecisionHit> run() {
    constexpr std::size_t enough_hits = 8;
    trials_.allow(3000, 0.7);
    for (const EventId id : by_rarity(trace_, sites_)) {
      if (is_settled() || hits_.size() >= enough_hits || !trials_.may_go_on()) break;
      if (try_change(turning_once(trace_, id), id, DecisionKind::once)) try_patches(id);
    }
    trials_.allow(1000, 0.9);
    for (auto site = sites_.begin(); site != sites_.end() && hits_.empty() && trials_.may_go_on(); ++site) {
      if (site->events.size() > 1) try_patches(site->events[0]);
    }
    std::stable_sort(hits_.begin(), hits_.end(),
                     [](const DecisionHit& a, const DecisionHit& b) { return a.hold.beats(b.hold); });
    return std::move(hits_);
  }

 private:
  [[nodiscard]] bool is_settled() const {
    return std::any_of(hits_.begin(), hits_.end(), [](const DecisionHit& hit) { return hit.hold.is_to_end; });
  }

  bool try_change(const Alteration& alteration, EventId id, DecisionKind kind) {
    if (!trials_.run(alteration).matches_log) return false;
    DecisionHit hit{{alteration, trials_.play_on(alteration), id}, kind};
    if (hits_.empty() || hits_.back().event != id) {
      hits_.push_back(std::move(hit));
    } else if (hit.hold.beats(hits_.back().hold)) {
      hits_.back().hold = hit.hold;
      hits_.back().kind = kind;
    }
    return true;
  }

  void try_patches(EventId id) {
    for (const DecisionKind kind : {DecisionKind::at_equality, DecisionKind::fixed, DecisionKind::negated}) {
      if (const std::optional<Alteration> patch = patching(trace_, id, kind)) try_change(*patch, id, kind);
    }
  }

  Trials& trials_;
  const Trace& trace_;
  const std::vector<Site> sites_;
  std::vector<DecisionHit> hits_;
};

}  // namespace

std::vector<DecisionHit> search_decisions(Trials& trials) { return DecisionSearch(trials).run(); }

// A compiler may have turned `a - b > 0` into a comparison, which then overflows in the subtraction's place.
EventId overflow_behind(const Trace& trace, EventId decision) {
  const unsigned condition = *trace.instruction_of(decision).condition;
  const EventId test = trace.condition_of(decision)->source;
  if (test == 0 || (condition < 12 && condition / 2 != 4)) return 0;
  for (const Input& input : trace.inputs_of(test)) {
    const EventId source = input.use == Input::Use::data ? trace.first_reader(test, input).second.source : 0;
    const std::string_view name = source != 0 ? trace.instruction_of(source).name : "";
    if (trace.events[source].overflows && (name == "add" || name == "sub" || name == "neg" || name == "inc"))
      return source;
  }
  return trace.events[test].overflows ? test : 0;
}

}  // namespace steplog::cli
