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

Alteration patching(std::uint64_t address, std::uint64_t bytes, std::size_t size) {
  return {{0, [=](Machine& /*machine*/, const Tracee& thread) { thread.overwrite(address, bytes, size); }}};
}

// Returns the change to the code that has this effect on a decision, or nothing if there is none.
std::optional<Alteration> patch_for(const Trace& trace, const Tracee& game, EventId id, DecisionKind kind) {
  const Instruction& instruction = trace.instruction_of(id);
  const Instruction& test = trace.instruction_of(trace.condition_of(id)->source);
  const std::uint64_t opcode = instruction.address + instruction.condition_offset;
  const std::uint64_t own = game.number_at(opcode, 1).value_or(0);
  const bool is_signed_order = tests_signed_order(*instruction.condition);
  const bool is_order = is_signed_order || tests_unsigned_order(*instruction.condition);
  if (kind == DecisionKind::negated) return patching(opcode, own ^ 1U, 1);
  if (kind == DecisionKind::at_equality && is_order)
    return patching(opcode, own ^ (is_signed_order ? 2U : 4U), 1);
  if (kind >= DecisionKind::higher_limit && test.name == "cmp" && test.constant)
    return patching(test.address + test.constant_offset,
                    kind == DecisionKind::higher_limit ? *test.constant + 1 : *test.constant - 1,
                    test.constant_size);
  if (kind != DecisionKind::fixed || instruction.action != Action::jump_if) return std::nullopt;
  // A jump by 0 goes nowhere, and `jmp` has a short form and a long one.
  if (trace.condition_of(id)->value != 0) return patching(opcode + 1, 0, instruction.constant_size);
  return instruction.constant_size == 1 ? patching(opcode, 0xeb, 1) : patching(opcode - 1, 0xe990, 2);
}

/// All the runs of one instruction that has a condition.
struct Site {
  std::vector<EventId> events;
  std::array<std::size_t, 2> outcomes{};
  /// Whether it is in the game's own source, and not in a library's header.
  bool is_own = false;
};

std::vector<Site> sites_in(const TracedStep& step) {
  const Trace& trace = step.trace();
  std::map<std::uint32_t, Site> by_instruction;
  for (EventId id = 1; id < trace.end(); ++id) {
    const Input* condition = step.may_change(id) ? trace.condition_of(id) : nullptr;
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
      : trials_(trials), trace_(trials.trace()), sites_(sites_in(trials.step())) {}

  // The rarest decisions go first, then each condition as a whole, and then the commoner decisions.
  std::vector<DecisionHit> run() {
    const std::vector<EventId> decisions = by_rarity(trace_, sites_);
    auto next = decisions.begin();
    const auto turn_decisions = [&] {
      constexpr std::size_t enough_hits = 8;
      for (; next != decisions.end() && hits_.size() < enough_hits && !is_settled() && trials_.may_go_on();
           ++next) {
        if (try_change(turning_once(trace_, *next), *next, DecisionKind::once)) try_patches(*next);
      }
    };
    trials_.allow(400, 0.2);
    turn_decisions();
    trials_.allow(2000, 0.5);
    for (auto site = sites_.begin(); site != sites_.end() && !is_settled() && trials_.may_go_on(); ++site) {
      if (site->events.size() > 1 && site->is_own) try_patches(site->events[0]);
    }
    trials_.allow(2600, 0.8);
    turn_decisions();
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
    const auto known = std::find_if(hits_.begin(), hits_.end(), [&](const DecisionHit& other) {
      return trace_.events[other.event].instruction == trace_.events[id].instruction;
    });
    if (known == hits_.end()) {
      hits_.push_back(std::move(hit));
    } else if (hit.hold.beats(known->hold)) {
      *known = std::move(hit);
    }
    return true;
  }

  void try_patches(EventId id) {
    for (const DecisionKind kind : {DecisionKind::at_equality, DecisionKind::higher_limit,
                                    DecisionKind::lower_limit, DecisionKind::fixed, DecisionKind::negated}) {
      const std::optional<Alteration> patch =
          patch_for(trace_, trials_.step().beginning().thread(), id, kind);
      if (patch && !is_settled()) try_change(*patch, id, kind);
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
  if (test == 0 || (!tests_signed_order(condition) && !tests_sign(condition))) return 0;
  for (const Input& input : trace.inputs_of(test)) {
    const EventId source = input.use == Input::Use::data ? trace.first_reader(test, input).second.source : 0;
    const std::string_view name = source != 0 ? trace.instruction_of(source).name : "";
    if (trace.events[source].overflows && (name == "add" || name == "sub" || name == "neg" || name == "inc"))
      return source;
  }
  return trace.events[test].overflows ? test : 0;
}

}  // namespace steplog::cli
