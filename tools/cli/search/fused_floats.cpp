#include "cli/search/fused_floats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

/// One element of one operand of an event.
struct Element {
  EventId event;
  std::size_t operand;
  std::size_t byte;
};

/// One `a * b + c`, which is one instruction or two.
struct MultiplyAdd {
  std::array<Element, 3> terms;
  bool negates_product = false;
  bool negates_addend = false;
  bool is_fused = false;
  /// Where both sides of an addition are products, a compiler fuses one. This tells whether it is the first.
  std::optional<bool> is_first_of_two{};

  [[nodiscard]] const Element& addend() const { return terms[2]; }
};

template <class Float, class Bits>
std::uint64_t evaluate_as(const MultiplyAdd& sum, const std::array<std::uint64_t, 3>& terms, bool fuses) {
  const auto term = [&terms](std::size_t i, bool negates) {
    const auto value = std::bit_cast<Float>(static_cast<Bits>(terms[i]));
    return negates ? -value : value;
  };
  const volatile Float product = term(0, sum.negates_product) * term(1, false);
  return std::bit_cast<Bits>(
      fuses ? std::fma(term(0, sum.negates_product), term(1, false), term(2, sum.negates_addend))
            : product + term(2, sum.negates_addend));
}

std::uint64_t evaluate(const MultiplyAdd& sum, const std::array<std::uint64_t, 3>& terms, std::size_t size,
                       bool fuses) {
  return size == 8 ? evaluate_as<double, std::uint64_t>(sum, terms, fuses)
                   : evaluate_as<float, std::uint32_t>(sum, terms, fuses);
}

// The three digits in the name give the order of the operands.
MultiplyAdd fused_at(const Instruction& instruction, EventId id, std::size_t byte) {
  const std::string_view order = instruction.name.substr(instruction.name.size() - 5, 3);
  const auto term = [&](std::size_t i) {
    return Element{id, static_cast<std::size_t>(order[i] - '1'), byte};
  };
  return {{term(0), term(1), term(2)},
          instruction.name.starts_with("fnm"),
          instruction.name.find("sub") != std::string_view::npos,
          true};
}

// The two sources of an instruction are its last operands.
void add_fusable(const Trace& trace, EventId id, std::size_t byte, std::vector<MultiplyAdd>& sums) {
  const Instruction& addition = trace.instruction_of(id);
  const std::size_t left = addition.operands.size() - 2;
  const std::size_t before = sums.size();
  for (const Input& input : trace.inputs_of(id)) {
    if (input.use != Input::Use::data || input.byte != byte || input.operand < left) continue;
    const Input product = trace.first_reader(id, input).second;
    const Instruction& source = trace.instruction_of(product.source);
    if (product.source == 0 || !source.is_float_arithmetic || !source.name.starts_with("mul")) continue;
    const std::size_t factor = source.operands.size() - 2;
    const bool subtracts = addition.name.starts_with("sub");
    const bool is_left = input.operand == left;
    sums.push_back({{Element{product.source, factor, product.source_byte},
                     Element{product.source, factor + 1, product.source_byte},
                     Element{id, is_left ? left + 1 : left, byte}},
                    subtracts && !is_left,
                    subtracts && is_left});
  }
  if (sums.size() != before + 2) return;
  const bool is_in_order = sums[before].terms[0].event < sums[before + 1].terms[0].event;
  sums[before].is_first_of_two = is_in_order;
  sums[before + 1].is_first_of_two = !is_in_order;
}

// A system's library is the same for every build of a game. A Machine can write only 16 bytes of a register.
std::vector<MultiplyAdd> multiply_adds_in(const Trace& trace) {
  std::vector<MultiplyAdd> sums;
  for (EventId id = 1; id + 1 < trace.end(); ++id) {
    const Instruction& instruction = trace.instruction_of(id);
    const std::string_view name = instruction.name;
    if (!instruction.is_float_arithmetic || trace.events[id].role != Role::game ||
        name.find("addsub") != std::string_view::npos || name.find("subadd") != std::string_view::npos ||
        is_system_module(trace.map().locate(instruction.address).module))
      continue;
    const std::size_t bytes = instruction.flow == Flow::first_element ? instruction.element_size : 16;
    for (std::size_t byte = 0; byte < bytes; byte += instruction.element_size) {
      if (name.starts_with('f') && instruction.operands.size() == 3)
        sums.push_back(fused_at(instruction, id, byte));
      if (name.starts_with("add") || name.starts_with("sub")) add_fusable(trace, id, byte, sums);
    }
  }
  return sums;
}

bool rounds_otherwise(const Trace& trace, const MultiplyAdd& sum) {
  std::array<std::uint64_t, 3> terms{};
  for (std::size_t i = 0; i < terms.size(); ++i)
    terms[i] = trace.operand_value(sum.terms[i].event, sum.terms[i].operand, sum.terms[i].byte);
  const std::size_t size = trace.instruction_of(sum.addend().event).element_size;
  return evaluate(sum, terms, size, true) != evaluate(sum, terms, size, false);
}

// An earlier change may alter the terms, so they are read as the changed run comes by them.
Alteration rounding_otherwise(const Trace& trace, const std::vector<const MultiplyAdd*>& sums) {
  Alteration writes;
  Alteration reads;
  for (const MultiplyAdd* sum : sums) {
    const auto terms = std::make_shared<std::array<std::uint64_t, 3>>();
    const Instruction& addition = trace.instruction_of(sum->addend().event);
    for (std::size_t i = 0; i < terms->size(); ++i) {
      const Element term = sum->terms[i];
      reads.push_back({term.event, [terms, i, term, &instruction = trace.instruction_of(term.event)](
                                       Machine& machine, const Tracee&) {
                         machine.read(
                             machine.region_of(instruction, instruction.operands[term.operand]).address +
                                 term.byte,
                             &(*terms)[i], instruction.element_size);
                       }});
    }
    writes.push_back(
        {sum->addend().event + 1, [terms, own = *sum, &addition](Machine& machine, const Tracee&) {
           const std::uint64_t result = evaluate(own, *terms, addition.element_size, !own.is_fused);
           machine.write(addition.operands[0].place + own.addend().byte, &result, addition.element_size);
         }});
  }
  writes.insert(writes.end(), reads.begin(), reads.end());
  return in_order(std::move(writes));
}

class FusionSearch {
 public:
  FusionSearch(Trials& trials, const std::vector<Lanes>& slice)
      : trials_(trials), trace_(trials.trace()), slice_(slice), sums_(multiply_adds_in(trace_)) {
    // A build that fuses some has chosen not to fuse the others.
    if (std::any_of(sums_.begin(), sums_.end(), [](const MultiplyAdd& sum) { return sum.is_fused; }))
      std::erase_if(sums_, [](const MultiplyAdd& sum) { return !sum.is_fused; });
  }

  // The other build may have left some sums alone, so smaller sets are tried as well.
  std::optional<FusionHit> run() {
    trials_.allow(300, 0.3);
    std::set<Trace::Site> sites;
    for (const MultiplyAdd& sum : sums_) {
      if (matters(sum) && rounds_otherwise(trace_, sum)) sites.insert(site_of(sum));
    }
    std::optional<FusionHit> hit = try_sums([](const MultiplyAdd&) { return true; });
    if (!hit) hit = try_sums([this](const MultiplyAdd& sum) { return matters(sum); });
    for (const bool is_alone : {true, false}) {
      for (auto site = sites.begin(); !hit && site != sites.end(); ++site)
        hit = try_sums(
            [&](const MultiplyAdd& sum) { return matters(sum) && (site_of(sum) == *site) == is_alone; });
    }
    return hit;
  }

 private:
  [[nodiscard]] Trace::Site site_of(const MultiplyAdd& sum) const {
    return trace_.site_of(sum.addend().event);
  }
  [[nodiscard]] bool matters(const MultiplyAdd& sum) const {
    return (slice_[sum.addend().event] & lane_of_byte(sum.addend().byte)) != 0;
  }

  std::optional<FusionHit> try_sums(const std::function<bool(const MultiplyAdd&)>& is_chosen) {
    for (const bool takes_first : {true, false}) {
      std::vector<const MultiplyAdd*> chosen;
      EventId first = 0;
      for (const MultiplyAdd& sum : sums_) {
        if (sum.is_first_of_two.value_or(takes_first) != takes_first || !is_chosen(sum)) continue;
        chosen.push_back(&sum);
        if (first == 0 && matters(sum) && rounds_otherwise(trace_, sum)) first = sum.addend().event;
      }
      if (first == 0 || !trials_.may_go_on() || !tried_.insert(chosen).second) continue;
      Alteration alteration = rounding_otherwise(trace_, chosen);
      if (trials_.run(alteration).matches_log)
        return FusionHit{{std::move(alteration), {}, first}, !chosen[0]->is_fused};
    }
    return std::nullopt;
  }

  Trials& trials_;
  const Trace& trace_;
  const std::vector<Lanes>& slice_;
  std::vector<MultiplyAdd> sums_;
  std::set<std::vector<const MultiplyAdd*>> tried_;
};

}  // namespace

std::optional<FusionHit> search_fused_floats(Trials& trials, const std::vector<Lanes>& slice) {
  return FusionSearch(trials, slice).run();
}

}  // namespace steplog::cli
