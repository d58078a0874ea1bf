#include "cli/search/outside_values.hpp"

#include <algorithm>

#include "cli/search/guesses.hpp"
#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

constexpr std::size_t most_turning_values = 8;

// Walks a trace forward, and notes each use of a value that was read from outside. It is the use that tells
// how wide the value is, since a copy may move several at once.
class OutsideReads {
 public:
  OutsideReads(const TracedStep& step, const std::vector<Lanes>& slice)
      : step_(step), trace_(step.trace()), slice_(slice), carried_(trace_.events.size()) {}

  std::vector<OutsideValue> list() {
    for (EventId id = 1; id < trace_.end(); ++id) {
      if (trace_.events[id].role != Role::game) continue;
      const bool uses_data = !trace_.instruction_of(id).moves_data() || trace_.events[id].stores;
      for (const Input& input : trace_.inputs_of(id)) {
        if (input.use == Input::Use::address || (input.use == Input::Use::data && uses_data))
          note_use(id, input);
      }
    }
    return std::move(values_);
  }

 private:
  /// The outside value that the result of an event has come from, and by how many computations.
  struct Carried {
    std::uint32_t value = 0;
    std::uint32_t distance = 0;
  };

  [[nodiscard]] std::size_t width_of_use(EventId user, const Input& input) const {
    const Instruction& instruction = trace_.instruction_of(user);
    if (input.use == Input::Use::address || instruction.moves_data()) return input.size;
    const std::size_t size = instruction.operands[input.operand].size;
    return size > 8 ? instruction.element_size : size;
  }

  void note_use(EventId user, const Input& used) {
    const std::size_t width = width_of_use(user, used);
    if (width == 8 && used.byte % 8 != 0) return;
    const auto [reader, input] = trace_.first_reader(user, used);
    Carried carried = carried_[input.source];
    if (input.is_memory && trace_.is_unwritten(input))
      carried = {value_read_by(reader, input, width, trace_.instruction_of(user).is_float), 0};
    if (carried.value == 0) return;
    OutsideValue& value = values_[carried.value - 1];
    value.is_in_slice = value.is_in_slice || (slice_[user] & used.feeds) != 0;
    if (used.use != Input::Use::data) return;
    add_turning_values(user, used, value);
    if (carried.distance < 4 && carried_[user].value == 0)
      carried_[user] = {carried.value, carried.distance + 1};
  }

  // Returns its number from 1 on, or 0 if it is no outside value.
  std::uint32_t value_read_by(EventId reader, const Input& input, std::size_t width, bool is_float) {
    const bool is_wide = width == 8 && input.size == 4 &&
                         trace_.instruction_of(reader).operands[input.operand].size >= input.byte + 8;
    const Region memory{trace_.events[reader].address + input.byte, is_wide ? 8U : input.size};
    const bool is_lasting = input.source == 0 && !input.is_unset;
    const auto [known, is_new] =
        numbers_.try_emplace({memory, is_lasting ? 0 : trace_.events[reader].instruction});
    if (!is_new) return known->second;
    const Mapping* mapping = trace_.map().mapping_at(memory.address);
    const StatePlaces::Number* number =
        step_.state_before() ? step_.state_before()->number_in(memory) : nullptr;
    if (!step_.may_change(reader) || is_system_module(trace_.map().locate(memory.address).module) ||
        (mapping != nullptr && !mapping->is_writable) ||
        (is_lasting &&
         ((number != nullptr && number->is_hashed) || is_part_of_pointer(trace_, reader, input))))
      return 0;
    const std::uint64_t bits =
        is_wide ? trace_.operand_value(reader, input.operand, input.byte) : input.value;
    values_.push_back({reader, input, memory, bits, is_float && memory.size >= 4});
    return known->second = static_cast<std::uint32_t>(values_.size());
  }

  // The value may have been added to or taken from something on its way, so the gap is tried in both
  // directions.
  void add_turning_values(EventId user, const Input& used, OutsideValue& value) const {
    const Instruction& instruction = trace_.instruction_of(user);
    const bool is_float_test = instruction.name.find("comis") != std::string_view::npos;
    if (value.turning_values.size() >= most_turning_values || (instruction.name != "cmp" && !is_float_test) ||
        is_float_test != value.is_float)
      return;
    const std::uint64_t own = trace_.operand_value(user, used.operand);
    const std::uint64_t other = instruction.constant.value_or(trace_.operand_value(user, 1U - used.operand));
    const std::uint64_t size = is_float_test ? instruction.element_size : instruction.operands[0].size;
    const double gap =
        RawNumber{other, size, is_float_test}.real() - RawNumber{own, size, is_float_test}.real();
    const double past = is_float_test ? gap * 1.01 : gap + (gap < 0 ? -1 : 1);
    const RawNumber number{value.bits, value.memory.size, value.is_float};
    for (const double change : {past, gap, -past})
      value.turning_values.push_back(number.nearest_to(number.real() + change));
  }

  const TracedStep& step_;
  const Trace& trace_;
  const std::vector<Lanes>& slice_;
  std::vector<Carried> carried_;
  std::vector<OutsideValue> values_;
  /// Unset memory is another value for each instruction that reads it, so the key has that too.
  std::map<std::pair<Region, std::uint32_t>, std::uint32_t> numbers_;
};

}  // namespace

bool is_part_of_pointer(const Trace& trace, EventId reader, const Input& input) {
  const std::vector<Operand>& operands = trace.instruction_of(reader).operands;
  return input.use == Input::Use::data && operands[input.operand].size >= 8 &&
         trace.map().is_address(trace.operand_value(reader, input.operand, input.byte / 8U * 8U));
}

// An instruction that reads many values is walking a table, and a setting is read by one that reads nothing
// else.
std::vector<OutsideValue> list_outside_values(const TracedStep& step, const std::vector<Lanes>& slice) {
  std::vector<OutsideValue> values = OutsideReads(step, slice).list();
  const Trace& trace = step.trace();
  std::unordered_map<std::uint32_t, std::size_t> counts;
  for (const OutsideValue& value : values) ++counts[trace.events[value.reader].instruction];
  const auto rank = [&](const OutsideValue& value) {
    return counts.at(trace.events[value.reader].instruction) * (value.is_in_slice ? 1 : 16);
  };
  std::stable_sort(values.begin(), values.end(),
                   [&rank](const OutsideValue& a, const OutsideValue& b) { return rank(a) < rank(b); });
  return values;
}

bool is_copied_into_state(const TracedStep& step, const OutsideValue& value) {
  const Trace& trace = step.trace();
  const std::optional<StatePlaces>& after = step.observed().state;
  if (!after || !step.state_before()) return false;
  const EventId last_writer = trace.writers.at(value.memory.address).event;
  const auto origin_of = [&trace](Writers::Writer writer, const Region& memory) {
    return trace.first_reader(0,
                              {.source = writer.event,
                               .source_byte = writer.byte,
                               .size = static_cast<std::uint8_t>(std::min<std::uint64_t>(memory.size, 4))});
  };
  const auto own = origin_of(trace.writers.at(value.memory.address), value.memory);
  for (const StatePlaces::Number& number : after->numbers()) {
    const Writers::Writer writer = trace.writers.at(number.region.address);
    if (number.region.address == 0 || !number.is_hashed || writer.event == 0) continue;
    const auto [reader, input] = origin_of(writer, number.region);
    const bool is_copy =
        last_writer == 0 ? input.source == 0 && input.is_memory &&
                               trace.events[reader].address + input.byte == value.memory.address
                         : input.source == own.second.source && (input.source != 0 || reader == own.first);
    const StatePlaces::Number* earlier =
        is_copy ? step.state_before()->number_at(after->path_of(number)) : nullptr;
    const std::uint64_t unused = 64 - 8 * std::min(number.region.size, value.memory.size);
    if (earlier != nullptr && earlier->field.bits() << unused == value.bits << unused) return true;
  }
  return false;
}

}  // namespace steplog::cli
