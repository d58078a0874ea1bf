#include "cli/lines/parting.hpp"

#include <algorithm>

#include "cli/lines/alignment.hpp"
#include "cli/search/outside_values.hpp"
#include "compare/values.hpp"

namespace steplog::cli {
namespace {

// Goes backwards through the pairs of events, so each is looked at once, after all that depend on it.
class BackwardWalk {
 public:
  BackwardWalk(const TracedStep& first, const Observed& second, bool varies_addresses)
      : runs_{&first.observed(), &second},
        before_(first.state_before()),
        varies_addresses_(varies_addresses),
        alignment_(first.trace(), second.trace),
        needs_(first.trace().end()) {}

  Parting run() {
    add_roots();
    for (EventId id = trace(0).end() - 1; id != 0; --id) {
      if (needs_[id].lanes != 0 || needs_[id].address) look_at(id);
    }
    std::reverse(found_.crossings.begin(), found_.crossings.end());
    return std::move(found_);
  }

 private:
  /// What is to be explained about a pair.
  struct Need {
    Lanes lanes = 0;
    /// Why the two wrote to different places.
    bool address = false;
  };
  using Pair = std::array<EventId, 2>;

  [[nodiscard]] const Trace& trace(std::size_t side) const { return runs_[side]->trace; }

  // Returns the event of the first run, or 0 for one that is unpaired. The jump that led to that is then
  // needed.
  EventId need_pair_or_fork(std::size_t side, EventId id) {
    if (const EventId partner = alignment_.partner_of(side, id); partner != 0)
      return side == 0 ? id : partner;
    const EventId fork = alignment_.fork_before(side, id);
    needs_[fork].lanes = all_lanes;
    found_.last_fork = std::max(found_.last_fork, fork);
    if (found_.fork == 0 || fork < found_.fork) {
      found_.fork = fork;
      found_.lone = {side, id};
    }
    return 0;
  }

  // A game that does not tell where its state lies has left it somewhere among its stores.
  [[nodiscard]] std::vector<Written> all_stores(std::size_t side) const {
    std::vector<Written> stores;
    for (EventId id = 1; id < trace(side).end(); ++id) {
      const Event& event = trace(side).events[id];
      if (event.stores && event.role == Role::game) stores.push_back({id});
    }
    return stores;
  }

  // Returns its place among the numbers of the state, or -1 if that is not known.
  [[nodiscard]] std::ptrdiff_t number_written_by(std::size_t side, EventId id) const {
    const std::optional<StatePlaces>& state = runs_[side]->state;
    const StatePlaces::Number* number =
        state ? state->number_in({trace(side).events[id].address, 1}) : nullptr;
    return number != nullptr ? number - state->numbers().data() : -1;
  }

  void add_roots() {
    const std::vector<Difference> fields = differing_fields(*runs_[0], *runs_[1]);
    std::array roots{runs_[0]->writes_to(fields), runs_[1]->writes_to(fields)};
    for (const std::size_t side : {0U, 1U}) {
      if (runs_[side]->result.fate != Fate::alive) roots[side] = {{trace(side).end() - 1}};
    }
    const bool has_roots = !roots[0].empty() || !roots[1].empty();
    if (!has_roots) roots = {all_stores(0), all_stores(1)};
    const auto by_event = [](const Written& a, const Written& b) { return a.event < b.event; };
    for (auto& each : roots) std::sort(each.begin(), each.end(), by_event);
    for (const std::size_t side : {1U, 0U}) {
      if (has_roots && !roots[side].empty()) found_.write = {side, roots[side][0].event};
      const std::vector<Written>& others = roots[1 - side];
      for (const Written& root : roots[side]) {
        Need& need = needs_[need_pair_or_fork(side, root.event)];
        need.lanes |= root.lanes;
        const EventId partner = alignment_.partner_of(side, root.event);
        need.address = need.address ||
                       !std::binary_search(others.begin(), others.end(), Written{partner}, by_event) ||
                       number_written_by(side, root.event) != number_written_by(1 - side, partner);
      }
    }
  }

  // The bytes of one word may have had one writer in one run, and several in the other.
  static bool differ(const Input& a, const Input& b) {
    const int first = std::max(a.byte, b.byte);
    const int end = std::min(a.byte + a.size, b.byte + b.size);
    if (a.operand != b.operand || first >= end) return false;
    return ((a.value >> 8 * (first - a.byte) ^ b.value >> 8 * (first - b.byte))
            << (32 - 8 * (end - first))) != 0;
  }

  // The values in the x87 registers are not known, so they are taken to differ.
  [[nodiscard]] bool is_in_x87(EventId id, const Input& input) const {
    return input.use == Input::Use::data && !input.is_memory &&
           trace(0).instruction_of(id).operands[input.operand].place == location::x87;
  }

  // Returns whether any of the inputs that it follows has differed.
  bool follow_inputs(const Pair& pair, Lanes lanes, bool of_address) {
    bool has_differed = false;
    for (const Input& a : trace(0).inputs_of(pair[0])) {
      if ((a.use == Input::Use::address) != of_address) continue;
      for (const Input& b : trace(1).inputs_of(pair[1])) {
        if (((a.feeds | b.feeds) & lanes) == 0 ||
            (!differ(a, b) && !(a.operand == b.operand && is_in_x87(pair[0], a))))
          continue;
        has_differed = true;
        follow(pair, {a, b});
      }
    }
    return has_differed;
  }

  void look_at(EventId id) {
    const Pair pair{id, alignment_.partner_of(0, id)};
    const bool is_explained = needs_[id].lanes == 0 || follow_inputs(pair, needs_[id].lanes, false);
    if (needs_[id].address || id + 1 == trace(0).end() || pair[1] + 1 == trace(1).end())
      follow_inputs(pair, all_lanes, true);
    const Event& event = trace(0).events[id];
    const Instruction& instruction = trace(0).instruction_of(id);
    const bool is_free =
        event.role == Role::session || instruction.action == Action::system_call ||
        (event.result != trace(1).events[pair[1]].result && instruction.action != Action::load_address);
    if (!is_explained && is_free) found_.free_result = id;
  }

  void follow(const Pair& pair, const std::array<Input, 2>& inputs) {
    if (trace(0).is_unwritten(inputs[0]) && trace(1).is_unwritten(inputs[1])) {
      if (!inputs[0].is_memory) return;
      const bool is_pointer = inputs[0].source == 0 && !inputs[0].is_unset &&
                              is_part_of_pointer(trace(0), pair[0], inputs[0]) &&
                              is_part_of_pointer(trace(1), pair[1], inputs[1]);
      if (!is_pointer) note_number_read(pair, inputs);
      if (is_pointer && !found_.pointer_read) found_.pointer_read = Parting::Read{pair, inputs};
      // Where all blocks have moved, the way to a pointer says nothing.
      if (is_pointer && varies_addresses_) return;
    } else if (inputs[0].source != 0 && alignment_.partner_of(0, inputs[0].source) == inputs[1].source &&
               inputs[1].source != 0) {
      needs_[inputs[0].source].lanes |= lane_of_byte(inputs[0].source_byte);
      return;
    } else {
      follow_crossing(pair, inputs);
    }
    if (inputs[0].is_memory) needs_[pair[0]].address = true;
  }

  // The hashed state was the same in both runs, so a number of that differs only if it is another one.
  void note_number_read(const Pair& pair, const std::array<Input, 2>& inputs) {
    const std::uint64_t address = trace(0).events[pair[0]].address;
    const StatePlaces::Number* number =
        before_ ? before_->number_in({address + inputs[0].byte, inputs[0].size}) : nullptr;
    const bool is_unset = inputs[0].is_unset || inputs[0].source != 0;
    const bool is_elsewhere = address != trace(1).events[pair[1]].address;
    if (!is_unset && is_elsewhere && (varies_addresses_ || (number != nullptr && number->is_hashed))) {
      found_.crossings.push_back(pair[0]);
    } else {
      found_.number_read = Parting::Read{pair, inputs};
    }
  }

  void follow_crossing(const Pair& pair, const std::array<Input, 2>& inputs) {
    bool are_both_paired = true;
    for (const std::size_t side : {0U, 1U}) {
      const EventId source = inputs[side].source != 0 ? need_pair_or_fork(side, inputs[side].source) : 0;
      are_both_paired = are_both_paired && (source != 0 || inputs[side].source == 0);
      if (inputs[side].is_memory) needs_[source].address = true;
    }
    if (are_both_paired && inputs[0].is_memory) found_.crossings.push_back(pair[0]);
  }

  std::array<const Observed*, 2> runs_;
  const std::optional<StatePlaces>& before_;
  const bool varies_addresses_;
  Alignment alignment_;
  /// By the events of the first run.
  std::vector<Need> needs_;
  Parting found_;
};

}  // namespace

std::vector<Difference> differing_fields(const Observed& first, const Observed& second) {
  return first.state && second.state ? compare_as_data(second.state->root(), first.state->root()).hashed
                                     : std::vector<Difference>();
}

Parting::OnSide lone_write_between_steps(const Observed& first, const Observed& second) {
  const std::array runs{&first, &second};
  // Each write, by its place and its value.
  std::array<std::map<std::pair<std::uint64_t, std::uint32_t>, EventId>, 2> writes;
  for (const std::size_t side : {0U, 1U}) {
    const Trace& trace = runs[side]->trace;
    for (EventId id = 1; runs[side]->state && id < trace.end(); ++id) {
      const Event& event = trace.events[id];
      const auto* number = event.stores && trace.is_between_steps(id)
                               ? runs[side]->state->number_in({event.address, 1})
                               : nullptr;
      if (number != nullptr && number->is_hashed)
        writes[side].emplace(std::pair(event.address, event.result), id);
    }
  }
  Parting::OnSide found;
  for (const std::size_t side : {1U, 0U}) {
    for (const auto& [write, id] : writes[side]) {
      if (!writes[1 - side].contains(write) && (found.event == 0 || (found.side == side && id < found.event)))
        found = {side, id};
    }
  }
  return found;
}

Parting find_parting(const TracedStep& first, const Observed& second, bool varies_addresses) {
  return BackwardWalk(first, second, varies_addresses).run();
}

}  // namespace steplog::cli
