#include "cli/lines/two_builds.hpp"

#include <algorithm>
#include <bit>

#include "cli/lines/open_results.hpp"
#include "cli/lines/parting.hpp"
#include "cli/lines/reads.hpp"
#include "cli/lines/shifted_stores.hpp"
#include "cli/search/outside_values.hpp"

namespace steplog::cli {
namespace {

// A compiler may work out `b - a` in the place of `a - b`, and turn the sign later.
constexpr std::uint32_t without_sign(std::uint32_t word) { return word & 0x7fffffffU; }

// One of the two runs, and what went into its fields that differ.
struct Side {
  Side(const Observed& observed, std::span<const Difference> fields)
      : trace(observed.trace), roots(observed.writes_to(fields)), slice(trace.slice(roots)) {
    for (const Input& input : trace.inputs) words.push_back(without_sign(input.value));
    for (const Event& event : trace.events) words.push_back(without_sign(event.result));
    std::sort(words.begin(), words.end());
    words.erase(std::unique(words.begin(), words.end()), words.end());
  }

  [[nodiscard]] bool has_had(std::uint32_t word) const {
    return std::binary_search(words.begin(), words.end(), without_sign(word));
  }

  const Trace& trace;
  std::vector<Written> roots;
  std::vector<Lanes> slice;
  /// Every word that it has read or written, in order.
  std::vector<std::uint32_t> words;
};

// Goes back from the fields for as long as the values are new to the other run, and returns the first event
// that has made or read such a value. Integers in registers differ between any two compilers. So unless it
// `trusts_integers`, it passes through them, and goes only by float results and by what lies in memory.
EventId first_new_value(const Side& side, const Side& other, bool trusts_integers) {
  const Trace& trace = side.trace;
  std::vector<Lanes> needed(trace.end());
  for (const Written& root : side.roots) needed[root.event] |= root.lanes;
  EventId first = 0;
  for (EventId id = trace.end() - 1; id != 0; --id) {
    if (needed[id] == 0) continue;
    for (const Input& input : trace.inputs_of(id)) {
      if ((input.feeds & needed[id]) == 0 || input.use == Input::Use::address) continue;
      const bool is_computed = input.source != 0 && trace.instruction_of(input.source).is_float_arithmetic;
      const bool is_stored =
          input.is_memory && !input.is_unset && (input.source == 0 || trace.events[input.source].stores);
      const bool is_number = trace.events[id].role == Role::game && !is_part_of_pointer(trace, id, input);
      const bool is_trusted = is_computed || (is_number && (is_stored || trusts_integers));
      if (is_trusted ? other.has_had(input.value) : trusts_integers) continue;
      const EventId maker = input.source != 0 ? input.source : id;
      if (is_trusted && (first == 0 || maker < first)) first = maker;
      needed[input.source] |= lane_of_byte(input.source_byte);
    }
  }
  return first;
}

// If the event has read its new value from memory that is older than the steps, this names the variable.
void add_new_read(TracedStep& step, EventId event, const Side& other, const std::string& other_name,
                  Traced& traced) {
  for (const Input& input : step.trace().inputs_of(event)) {
    if (!input.is_memory || input.source != 0 || other.has_had(input.value)) continue;
    const auto [memory, bits] = memory_read_by(step.trace(), event, input);
    DescribedRead read(step, event, input, memory);
    if (!read.variable()) return;
    read.find_last_write();
    add_line(traced.lines, {"read at", step.trace().lines_of(event),
                            fmt::format("reads {} in {}, which is a value that {} never has",
                                        read.describe(bits), read.name(), other_name)});
    return add_line(traced.lines, read.last_write() ? read.origin_line(false) : read.declaration_line(false));
  }
}

}  // namespace

Traced compare_two_builds(TracedStep& step, const Observed& other, const std::string& other_name) {
  const Observed& own = step.observed();
  const std::vector<Difference> fields = differing_fields(own, other);
  const Side own_side(own, fields);
  const Side other_side(other, fields);
  const std::array sides{&own_side, &other_side};
  const std::array<std::string, 2> names{"this build", other_name};
  Traced traced;
  const auto add_stack = [&](const char* label, std::size_t side, std::vector<SourceLine> stack,
                             const std::string& evidence) {
    add_line(traced.lines,
             {label, std::move(stack),
              side == 0 ? evidence : cat(evidence, "; this line is ", other_name, "'s"), false});
  };
  const auto add = [&](const char* label, std::size_t side, EventId event, const std::string& evidence) {
    if (event != 0) add_stack(label, side, sides[side]->trace.lines_of(event), evidence);
  };

  const std::optional<ShiftedStore> shifted =
      first_shifted_store({&own.trace, &other.trace}, {&own_side.slice, &other_side.slice});
  const auto precedes_new_value = [&](bool trusts_integers) {
    const EventId first = first_new_value(own_side, other_side, trusts_integers);
    return first == 0 || shifted->events[0] <= first;
  };
  if (shifted && precedes_new_value(false) && precedes_new_value(true)) {
    const std::size_t extra = shifted->extra;
    add_stack("parts at", extra, shifted->callers[extra],
              fmt::format("makes a call in {} that {} does not make at that point, as one draw more would",
                          names[extra], names[1 - extra]));
    add_stack("shifts to", 1 - extra, shifted->callers[1 - extra],
              fmt::format("is the first call to get another draw in {} than in {}", names[0], names[1]));
  }
  for (const bool trusts_integers : {false, true}) {
    for (const std::size_t side : {0U, 1U}) {
      if (!traced.lines.empty() && (side != 0 || trusts_integers)) continue;
      const EventId first = first_new_value(*sides[side], *sides[1 - side], trusts_integers);
      if (side == 0) add_new_read(step, first, other_side, other_name, traced);
      add("parts at", side, first, fmt::format("has the first value that {} never has", names[1 - side]));
    }
  }
  for (BlamedLine& line : open_results(own.trace, own_side.slice, {true, true}))
    add_line(traced.lines, std::move(line));
  for (const std::size_t side : {0U, 1U}) {
    const Trace& trace = sides[side]->trace;
    if (sides[side]->roots.empty() || (side == 1 && !own_side.roots.empty())) continue;
    const Written& root = sides[side]->roots[0];
    const EventId origin =
        trace
            .first_reader(0, {.source = root.event,
                              .source_byte = static_cast<std::uint8_t>(4 * std::countr_zero(root.lanes))})
            .second.source;
    if (traced.lines.empty()) add("computed at", side, origin, "computes a value that differs");
    add("written at", side, root.event, "writes a field that differs");
  }
  return traced;
}

}  // namespace steplog::cli
